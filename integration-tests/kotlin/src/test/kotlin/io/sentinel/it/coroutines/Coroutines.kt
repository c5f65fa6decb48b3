package io.sentinel.it.coroutines

import io.sentinel.Context
import io.sentinel.rule.FlowRule
import io.sentinel.rule.Rule
import java.time.Duration
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Timeout

/** Tests that each start with no rule and no statistics, and leave nothing in flight or on their thread. */
@Timeout(60)
abstract class Coroutines(protected val shop: Running) {
    protected val work = shop.work

    @BeforeEach
    fun startAfresh() {
        load()
        shop.time.advance(Duration.ofSeconds(62))
    }

    @AfterEach
    fun nothingIsLeft() {
        assertThat(counts()[0]).isZero()
        assertThat(Context.current()).isNull()
    }

    protected fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking(block = body)

    protected fun load(vararg rules: Rule) {
        shop.engine.rules().load(*rules)
    }

    protected fun refuse() = load(FlowRule.rate("work", 0.0))

    /** In flight, passed, completed and failed. */
    protected fun counts(): List<Int> {
        val traffic = shop.engine.statistics().resource("work")
        return with(traffic.lastMinute()) { listOf(traffic.inFlight(), passed(), completed(), failed()) }.map { it.toInt() }
    }

    protected suspend fun thrownBy(body: suspend () -> Any?): Throwable? = runCatching { body() }.exceptionOrNull()
}
