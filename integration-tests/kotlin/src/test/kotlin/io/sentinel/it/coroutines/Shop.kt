package io.sentinel.it.coroutines

import io.sentinel.Context
import io.sentinel.Sentinel
import io.sentinel.annotation.SentinelResource
import io.sentinel.block.BlockException
import io.sentinel.it.contract.Backend
import io.sentinel.time.ManualTimeSource
import java.lang.reflect.Method
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.yield
import org.aopalliance.intercept.MethodInterceptor
import org.springframework.aop.Advisor
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor
import org.springframework.beans.factory.config.BeanDefinition
import org.springframework.boot.WebApplicationType
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.context.ConfigurableApplicationContext
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Configuration
import org.springframework.context.annotation.Import
import org.springframework.context.annotation.Role
import org.springframework.stereotype.Service

@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import(Work::class, Prices::class, Quotes::class)
class Shop {
    @Bean fun time() = ManualTimeSource()

    @Bean fun backend() = Backend()
}

/** Advice inside the guard, where a transaction would be. */
@Configuration(proxyBeanMethods = false)
class OtherAdvice {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    fun advisor(): Advisor =
        object : StaticMethodMatcherPointcutAdvisor(MethodInterceptor { it.proceed() }) {
            override fun matches(method: Method, type: Class<*>) = type == Work::class.java
        }
}

/** A running application. The tests share them, and the JVM's exit closes them. */
class Running(vararg sources: Class<*>, type: WebApplicationType = WebApplicationType.NONE) {
    val context: ConfigurableApplicationContext =
        SpringApplicationBuilder(Shop::class.java, *sources)
            .web(type)
            .run("--server.port=0", "--spring.cloud.sentinel.http.origin-header=X-Caller", "--spring.cloud.sentinel.priority.header=X-Priority")
    val engine: Sentinel = context.getBean(Sentinel::class.java)
    val time: ManualTimeSource = context.getBean(ManualTimeSource::class.java)
    val work: Work = context.getBean(Work::class.java)

    companion object {
        val ALONE by lazy { Running() }
        val WITH_OTHER_ADVICE by lazy { Running(OtherAdvice::class.java) }
    }
}

/** The origin and priority of the thread's context, and the resource that a call here would nest under. */
fun whereAmI(): String {
    val context = Context.current() ?: Context.none()
    return "${context.origin}/${context.priority}/${context.curEntry?.resourceWrapper?.name}"
}

@JvmInline value class Sku(val code: String)

object Handlers {
    @JvmStatic
    suspend fun shared(failure: Throwable): String {
        yield()
        return "shared ${failure.javaClass.simpleName}"
    }
}

/** Each function runs what the test gives it. */
@Service
class Work {
    @SentinelResource("work") suspend fun <T> bare(body: suspend () -> T): T = body()

    @SentinelResource("inner") suspend fun <T> inner(body: suspend () -> T): T = body()

    @SentinelResource("inner") fun blocking(): String = whereAmI()

    @SentinelResource("work", blockHandler = "busy", fallback = "lastKnown", exceptionsToIgnore = [IllegalArgumentException::class])
    suspend fun handled(body: suspend () -> String): String = body()

    private fun busy(body: suspend () -> String, refusal: BlockException) = "busy"

    private suspend fun lastKnown(body: suspend () -> String, failure: Throwable): String {
        delay(1)
        return "${failure.javaClass.simpleName} ${whereAmI()}"
    }

    @SentinelResource("work", defaultFallback = "shared", fallbackClass = [Handlers::class])
    suspend fun sharing(body: suspend () -> String): String = body()

    @SentinelResource("work", fallback = "quietly") suspend fun notify(body: suspend () -> Unit) = body()

    internal fun quietly(body: suspend () -> Unit) {}

    @SentinelResource("work") suspend fun byKey(page: Int, key: String? = "default"): String? = key

    @SentinelResource("work", fallback = "unknown") suspend fun sku(body: suspend () -> Sku): Sku = body()

    private suspend fun unknown(body: suspend () -> Sku): Sku = Sku("unknown")

    @SentinelResource("work") suspend fun result(body: suspend () -> String?): Result<String?> = runCatching { body() }

    @SentinelResource("work") fun <T> stream(source: () -> Flow<T>): Flow<T> = source()

    @SentinelResource("work") suspend fun <T> streamLater(source: suspend () -> Flow<T>): Flow<T> = source()

    @SentinelResource("work", blockHandler = "closed", fallback = "gap") fun history(source: Flow<String>): Flow<String> = source

    private fun closed(source: Flow<String>, refusal: BlockException) = flowOf("closed")

    private suspend fun gap(source: Flow<String>): Flow<String> {
        yield()
        return flowOf("gap")
    }
}
