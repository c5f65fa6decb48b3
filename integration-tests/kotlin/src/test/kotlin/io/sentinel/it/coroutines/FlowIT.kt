package io.sentinel.it.coroutines

import io.sentinel.Context
import io.sentinel.rule.FlowRule
import io.sentinel.spring.kotlin.SentinelContextElement
import java.io.IOException
import java.time.Duration
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.channelFlow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.retry
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class FlowIT : Coroutines(Running.ALONE) {

    @Test
    fun eachCollectionIsACallAndNoneIsNoCall() = test {
        var made = 0
        val numbers = work.stream { flowOf(++made) }
        assertThat(counts()).containsExactly(0, 0, 0, 0)

        assertThat(numbers.toList() + numbers.toList()).containsExactly(1, 2)
        assertThat(counts()).containsExactly(0, 2, 2, 0)
    }

    @Test
    fun aFallbackFollowsTheValuesThatWereSent() = test {
        assertThat(work.history(flow { emit("a"); delay(1); throw IOException() }).toList()).containsExactly("a", "gap")
        assertThat(work.history(flow { withTimeout(1) { awaitCancellation() } }).toList()).containsExactly("gap")
        assertThat(counts()).containsExactly(0, 2, 2, 2)

        refuse()
        assertThat(work.history(flowOf("a")).toList()).containsExactly("closed")
    }

    @Test
    fun whatTheCollectorThrowsIsNoFailureAndGetsNoFallback() = test {
        val history = work.history(flowOf("a", "b"))

        assertThat(history.first()).isEqualTo("a")
        assertThat(thrownBy { history.collect { throw IOException() } }).isInstanceOf(IOException::class.java)
        assertThat(thrownBy { history.collect { delay(1); throw IOException() } }).isInstanceOf(IOException::class.java)
        assertThat(counts()).containsExactly(0, 3, 0, 0)
    }

    @Test
    fun aRetryFindsTheSlotFree() = test {
        load(FlowRule.concurrency("work", 1))

        assertThat(thrownBy { work.stream { flow<Int> { yield(); throw IOException() } }.retry(2).toList() })
            .isInstanceOf(IOException::class.java)
        assertThat(counts()).containsExactly(0, 3, 3, 3)
    }

    @Test
    fun aQueuedCollectionSuspends() = test {
        load(FlowRule.rate("work", 1.0).queueing(Duration.ofSeconds(5)))
        val numbers = work.stream { flowOf(1) }
        numbers.toList()

        val queued = async { numbers.toList() }
        repeat(5) { yield() }
        assertThat(queued.isActive).isTrue()
        shop.time.advance(Duration.ofSeconds(1))

        assertThat(queued.await()).containsExactly(1)
    }

    @Test
    fun theFlowRunsInsideItsEntryAndTheCollectorOutside() = test {
        val source = flow { repeat(3) { emit(whereAmI()) } }
        val sources = listOf(source, source.flowOn(Dispatchers.IO), channelFlow { source.collect(::send) })
        for (dispatcher in listOf(Dispatchers.Default, Dispatchers.Unconfined)) {
            for (each in sources) {
                val seen = mutableListOf<String>()

                withContext(dispatcher + SentinelContextElement(Context.of("job", "shop"))) {
                    work.stream { each }.collect {
                        seen += "$it, ${whereAmI()}"
                        delay(1)
                        seen += "$it, ${whereAmI()}"
                    }
                }

                assertThat(seen).hasSize(6).containsOnly("shop/NORMAL/work, shop/NORMAL/null")
            }
        }
    }
}
