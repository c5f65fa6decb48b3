package io.sentinel.it.coroutines

import io.sentinel.annotation.SentinelResource
import io.sentinel.rule.AuthorityRule
import io.sentinel.rule.FlowRule
import io.sentinel.spring.kotlin.SentinelContextElement
import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import java.time.Duration
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Nested
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.boot.WebApplicationType
import org.springframework.http.ResponseEntity
import org.springframework.stereotype.Service
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController
import reactor.core.publisher.Mono

@Service
class Publishers {
    @SentinelResource("inner") fun mono(): Mono<String> = Mono.just(whereAmI())
}

/** Each route leaves the request's thread before it makes a guarded call. */
@RestController
class Routes(private val work: Work, private val publishers: Publishers) {

    private suspend fun later(): String {
        delay(1)
        return work.inner { delay(1); whereAmI() }
    }

    @GetMapping("/suspend") suspend fun suspending() = later()

    @GetMapping("/entity") suspend fun entity(): ResponseEntity<String> = ResponseEntity.ok(later())

    @GetMapping("/flow", produces = ["text/event-stream"]) fun flowing(): Flow<String> = flow { emit(later()) }

    @GetMapping("/suspend-flow", produces = ["text/event-stream"])
    suspend fun suspendingFlow(): Flow<String> {
        delay(1)
        return work.streamLater { flow { emit(later()) } }
    }

    @GetMapping("/mono")
    suspend fun mono(): String {
        delay(1)
        return work.bare { Mono.delay(Duration.ofMillis(1)).then(publishers.mono()).awaitSingle() }
    }

    @GetMapping("/blocking")
    suspend fun blocking(): String {
        delay(1)
        return withContext(Dispatchers.IO + SentinelContextElement.from(currentCoroutineContext())) { work.blocking() }
    }
}

@RestController
class GuardedRoutes(private val work: Work) {
    @GetMapping("/guarded")
    @SentinelResource("route", defaultFallback = "busy")
    suspend fun guarded(): String {
        delay(1)
        return work.blocking()
    }

    private suspend fun busy() = "busy"
}

@Tag("reactor")
class ControllersIT {

    private companion object {
        val CLIENT: HttpClient = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()
        val SERVLET by lazy { start(WebApplicationType.SERVLET) }
        val REACTIVE by lazy { start(WebApplicationType.REACTIVE) }

        fun start(type: WebApplicationType) =
            Running(Routes::class.java, GuardedRoutes::class.java, Publishers::class.java, type = type)
    }

    @Nested inner class Mvc : Cases(SERVLET)

    @Nested inner class WebFlux : Cases(REACTIVE)

    abstract class Cases(private val shop: Running) {

        @BeforeEach
        fun noRules() {
            shop.engine.rules().load()
        }

        private fun get(path: String): HttpResponse<String> {
            val port = shop.context.environment.getProperty("local.server.port")
            val request = HttpRequest.newBuilder(URI("http://127.0.0.1:$port$path"))
                .headers("X-Caller", "shop", "X-Priority", "critical")
                .timeout(Duration.ofSeconds(30))
            return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString())
        }

        @ParameterizedTest
        @ValueSource(strings = ["/suspend", "/entity", "/flow", "/suspend-flow", "/mono", "/blocking", "/guarded"])
        fun aCallAfterASuspensionHasTheRequestsOriginAndPriority(path: String) {
            assertThat(get(path).body()).contains("shop/CRITICAL/inner")
        }

        @Test
        fun rulesForAnOriginOrAnEntranceApplyAfterASuspension() {
            shop.engine.rules().load(AuthorityRule.deny("inner", "shop"))
            assertThat(get("/suspend").statusCode()).isIn(403, 429)

            shop.engine.rules().load(FlowRule.rate("inner", 0.0).enteredThrough("/suspend"))
            assertThat(get("/suspend").statusCode()).isEqualTo(429)
            assertThat(get("/entity").statusCode()).isEqualTo(200)
        }

        @Test
        fun aGuardedControllerFunctionGetsItsHandler() {
            shop.engine.rules().load(FlowRule.rate("route", 0.0))

            assertThat(get("/guarded").body()).isEqualTo("busy")
        }
    }
}
