package io.sentinel.it.coroutines

import io.sentinel.rule.CallRule
import java.io.IOException
import java.util.concurrent.TimeoutException
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

abstract class CallRules(shop: Running) : Coroutines(shop) {

    private fun threeAttempts() = CallRule("work").setMaxAttempts(3).setIdempotent(true).setTimeoutMs(30_000L)

    @Test
    fun aTimeOutCancelsTheCoroutineAndIsAFailure() = test {
        load(CallRule("work").setTimeoutMs(20L))

        assertThat(thrownBy { work.bare { awaitCancellation() } }).isInstanceOf(TimeoutException::class.java)
        assertThat(work.handled { awaitCancellation() }).startsWith("TimeoutException")
        assertThat(counts()).containsExactly(0, 2, 2, 2)
    }

    @Test
    fun aTimeOutOfTheFunctionsOwnStaysWhatItWas() = test {
        load(CallRule("work").setTimeoutMs(30_000L))

        assertThat(thrownBy { work.bare { withTimeout(1) { awaitCancellation() } } })
            .isInstanceOf(TimeoutCancellationException::class.java)
    }

    @Test
    fun allAttemptsAreOneCall() = test {
        load(threeAttempts())
        var runs = 0

        assertThat(work.bare { yield(); if (++runs < 3) throw IOException() else "third" }).isEqualTo("third")
        assertThat(counts()).containsExactly(0, 1, 1, 0)
    }

    @Test
    fun aFlowIsTriedAgainOnlyUntilItHasEmitted() = test {
        load(threeAttempts())
        var runs = 0

        val values = work.history(flow { if (++runs > 1) emit("run $runs"); throw IOException() }).toList()

        assertThat(values).containsExactly("run 2", "gap")
    }

    @Test
    fun aTimeOutCancelsAFlow() = test {
        load(CallRule("work").setTimeoutMs(20L))

        assertThat(work.history(flow { awaitCancellation() }).toList()).containsExactly("gap")
    }
}

class CallRuleIT : CallRules(Running.ALONE)

class CallRuleWithOtherAdviceIT : CallRules(Running.WITH_OTHER_ADVICE)
