package io.sentinel.it.coroutines

import io.sentinel.Context
import io.sentinel.EntryRequest
import io.sentinel.block.AuthorityException
import io.sentinel.block.ParamFlowException
import io.sentinel.rule.AuthorityRule
import io.sentinel.rule.FlowRule
import io.sentinel.rule.ParamFlowRule
import io.sentinel.spi.Priority
import io.sentinel.spring.kotlin.SentinelContextElement
import java.io.IOException
import java.time.Duration
import java.util.concurrent.Executors
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.withTimeoutOrNull
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Nested
import org.junit.jupiter.api.Test

class SuspendIT {

    @Nested inner class Alone : Cases(Running.ALONE)

    @Nested inner class WithOtherAdvice : Cases(Running.WITH_OTHER_ADVICE)

    abstract class Cases(shop: Running) : Coroutines(shop) {

        @Test
        fun theManualsExampleAnswersFailuresAndRefusals() = test {
            load(FlowRule.rate("price", 2.0))
            val prices = shop.context.getBean(Prices::class.java)

            assertThat(listOf("tea", "unknown", "tea").map { prices.price(it) }).containsExactly(3, 90, 100)
        }

        @Test
        fun aFailureAfterASuspensionGetsItsSuspendingFallbackInTheCallersContext() = test {
            val answer = withContext(SentinelContextElement(Context.of("messages", "shop"))) {
                work.handled { delay(1); throw IOException() }
            }

            assertThat(answer).isEqualTo("IOException shop/NORMAL/null")
            assertThat(counts()).containsExactly(0, 1, 1, 1)
        }

        @Test
        fun anIgnoredExceptionIsPassedOnUncounted() = test {
            assertThat(thrownBy { work.handled { yield(); throw IllegalArgumentException() } })
                .isInstanceOf(IllegalArgumentException::class.java)
            assertThat(counts()).containsExactly(0, 1, 0, 0)
        }

        @Test
        fun aRefusalGoesToAPlainAStaticOrAnInternalHandler() = test {
            refuse()

            assertThat(work.handled { "ran" }).isEqualTo("busy")
            assertThat(work.sharing { "ran" }).isEqualTo("shared FlowException")
            assertThat(thrownBy { work.notify { error("ran") } }).isNull()
        }

        @Test
        fun aTimeOutInsideIsAFailureAndGetsTheFallback() = test {
            assertThat(work.handled { withTimeout(1) { awaitCancellation() } }).startsWith("TimeoutCancellationException")
            assertThat(counts()).containsExactly(0, 1, 1, 1)
        }

        @Test
        fun aCallersTimeOutIsNoFailureAndGetsNoFallback() = test {
            assertThat(withTimeoutOrNull(50) { work.handled { awaitCancellation() } }).isNull()
            assertThat(counts()[2]).isZero()
        }

        @Test
        fun aCancellationStopsTheWorkAndHasFreedTheSlotWhenTheJobEnds() = test {
            val started = CompletableDeferred<Unit>()
            val stopped = CompletableDeferred<Unit>()
            val job = launch {
                work.handled {
                    started.complete(Unit)
                    try { awaitCancellation() } finally { stopped.complete(Unit) }
                }
            }
            started.await()

            job.cancelAndJoin()

            assertThat(counts()).containsExactly(0, 1, 0, 0)
            stopped.await()
        }

        @Test
        fun aQueuedCallSuspendsAndResumesOnItsOwnDispatcher() = test {
            load(FlowRule.rate("work", 1.0).queueing(Duration.ofSeconds(5)))
            work.bare {}
            val before = shop.time.nanoTime()

            val queued = async { work.bare { Thread.currentThread() } }
            repeat(5) { yield() }
            assertThat(queued.isActive).isTrue()
            assertThat(shop.time.nanoTime()).isEqualTo(before)
            withContext(Dispatchers.IO) { shop.time.advance(Duration.ofSeconds(1)) }

            assertThat(queued.await()).isSameAs(Thread.currentThread())
        }

        @Test
        fun aCallCancelledInTheQueueOrJustAfterItNeverRuns() = test {
            load(FlowRule.rate("work", 1.0).queueing(Duration.ofSeconds(5)))
            work.bare {}
            var ran = false
            val (admitted, waiting) = List(2) { launch { work.bare { ran = true } } }
            repeat(5) { yield() }

            shop.time.advance(Duration.ofSeconds(1))
            admitted.cancel()
            waiting.cancel()
            repeat(5) { yield() }
            shop.time.advance(Duration.ofSeconds(5))

            assertThat(ran).isFalse()
            assertThat(counts()).containsExactly(0, 2, 1, 0)
        }

        @Test
        fun hotParametersAreTheFunctionsOwn() = test {
            load(ParamFlowRule.rate("work", 1, Duration.ofSeconds(1)).perArgument(-1))
            work.byKey(1, "a")
            work.byKey(1, "b")

            assertThat(thrownBy { work.byKey(2, "a") }).isInstanceOf(ParamFlowException::class.java)
        }

        @Test
        fun theContextCrossesSuspensionsDispatchersAndChildren() = test {
            val request = EntryRequest.of("request").context(Context.of("web", "shop")).priority(Priority.CRITICAL)
            val entry = shop.engine.asyncEntry(request)

            val seen = withContext(SentinelContextElement(entry.asyncContext)) {
                work.bare {
                    delay(1)
                    listOf(
                        whereAmI(),
                        withContext(Dispatchers.IO) { work.blocking() },
                        work.inner { delay(1); whereAmI() },
                        coroutineScope { async(Dispatchers.Default) { whereAmI() }.await() },
                        whereAmI(),
                    )
                } + whereAmI()
            }
            entry.exit()

            assertThat(seen).isEqualTo(listOf("work", "inner", "inner", "work", "work", "request").map { "shop/CRITICAL/$it" })
        }

        @Test
        fun theThreadsContextServesWhereTheCoroutineCarriesNone() = test {
            load(AuthorityRule.deny("inner", "shop"))

            val call = Context.of("job", "shop").open().use {
                async(start = UNDISPATCHED) { thrownBy { work.bare { delay(1); work.inner {} } } }
            }

            assertThat(call.await()).isInstanceOf(AuthorityException::class.java)
        }

        @Test
        fun noContextStaysOnAThreadOrReachesAnUnconfinedCaller() = test {
            Executors.newSingleThreadExecutor().asCoroutineDispatcher().use { pool ->
                val after = withContext(Dispatchers.Unconfined) {
                    withContext(CoroutineName("outer")) { work.bare { withContext(pool) { delay(1) } } }
                    whereAmI()
                }

                assertThat(after).isEqualTo("/NORMAL/null")
                assertThat(withContext(pool) { Context.current() }).isNull()
            }
        }

        @Test
        fun theCallersOwnElementsReachTheFunction() = test {
            assertThat(withContext(CoroutineName("caller")) { work.bare { currentCoroutineContext()[CoroutineName] } })
                .isEqualTo(CoroutineName("caller"))
        }
    }
}
