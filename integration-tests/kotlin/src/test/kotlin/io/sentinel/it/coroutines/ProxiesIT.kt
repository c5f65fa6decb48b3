package io.sentinel.it.coroutines

import io.sentinel.Sentinel
import io.sentinel.annotation.SentinelResource
import io.sentinel.block.BlockException
import io.sentinel.rule.FlowRule
import io.sentinel.spring.annotation.EnableSentinelResource
import java.io.IOException
import java.util.function.Supplier
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.springframework.aop.support.AopUtils
import org.springframework.context.annotation.AnnotationConfigApplicationContext

/** Plain Spring, where a bean with an interface is proxied by it. */
class ProxiesIT {

    private val context = AnnotationConfigApplicationContext()

    @AfterEach fun close() = context.close()

    @EnableSentinelResource class Enabled

    interface Store<T> {
        @SentinelResource("find", blockHandler = "busy") suspend fun find(key: T): T
    }

    class Names : Store<String> {
        override suspend fun find(key: String): String = if (key.isEmpty()) throw IOException() else key

        private suspend fun busy(key: String, refusal: BlockException): String {
            delay(1)
            return "busy"
        }
    }

    open class Faulty {
        @SentinelResource(fallback = "suspending") open fun blocking(id: Long): String = ""

        @SentinelResource(fallback = "number") open suspend fun text(id: Long): String = ""

        suspend fun suspending(id: Long): String = ""

        suspend fun number(id: Long): Int = 0
    }

    private fun start(bean: Class<*>) {
        context.registerBean(Sentinel::class.java, Supplier { Sentinel.builder().build() })
        context.register(Enabled::class.java, bean)
        context.refresh()
    }

    @Test
    fun aGenericInterfaceIsGuardedAndACheckedExceptionIsNotWrapped(): Unit = runBlocking {
        start(Names::class.java)
        @Suppress("UNCHECKED_CAST") val store = context.getBean(Store::class.java) as Store<String>
        assertThat(AopUtils.isJdkDynamicProxy(store)).isTrue()

        assertThat(store.find("a")).isEqualTo("a")
        assertThat(runCatching { store.find("") }.exceptionOrNull()).isInstanceOf(IOException::class.java)
        context.getBean(Sentinel::class.java).rules().load(FlowRule.rate("find", 0.0))
        assertThat(store.find("a")).isEqualTo("busy")
    }

    @Test
    fun aHandlerThatCannotStandInStopsStartUp() {
        assertThatThrownBy { start(Faulty::class.java) }
            .hasMessageContaining("blocking(long): its fallback must be String suspending(long) or")
            .hasMessageContaining("which has suspend String suspending(long)")
            .hasMessageContaining("text(long): its fallback must be suspend String number(long) or")
            .hasMessageContaining("which has suspend Integer number(long)")
    }
}
