package io.sentinel.it.coroutines

import java.io.IOException
import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancel
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.buffer
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.flow.zip
import kotlinx.coroutines.job
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeoutOrNull
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory

/** With no rule, a caller sees the same of the guarded bean as of a plain instance of its class. */
class DifferentialIT {

    private val failure = IOException()

    private val cases: Map<String, suspend Work.() -> Any?> = mapOf(
        "values" to { listOf(bare { 1 }, bare { null }, bare { Unit }, bare { delay(1); "late" }, bare { delay(1); null }) },
        "a default argument, and null in its place" to { listOf(byKey(1), byKey(1, null)) },
        "an early exception" to { runCatching { bare { throw failure } } },
        "a late exception" to { runCatching { bare { delay(1); throw failure } } },
        "a value class" to { listOf(sku { Sku("a") }.code, sku { delay(1); Sku("b") }.code) },
        "a Result" to {
            listOf(result { "a" }, result { null }, result { throw failure }, result { delay(1); throw failure })
                .map { it.getOrNull() to it.exceptionOrNull() }
        },
        "the caller's job" to { bare { currentCoroutineContext().job } === currentCoroutineContext().job },
        "a cancellation waits for the clean-up" to {
            val events = mutableListOf<String>()
            coroutineScope {
                launch(start = UNDISPATCHED) {
                    bare { try { awaitCancellation() } finally { withContext(NonCancellable) { delay(5); events += "cleaned" } } }
                }.cancelAndJoin()
            }
            events
        },
        "a call in a job that is already cancelled" to {
            val events = mutableListOf<String>()
            coroutineScope { launch { cancel(); events += bare { withContext(NonCancellable) { delay(1) }; "ran" } } }
            events
        },
        "a flow, with nulls" to { stream { flowOf(1, null, 3) }.toList() },
        "a flow under operators" to {
            val numbers = stream { flow { repeat(5) { delay(1); emit(it) } } }
            numbers.buffer().zip(numbers.map { it * 2 }, Int::plus).take(3).toList()
        },
        "a flow keeps in step with its collector" to {
            val events = mutableListOf<String>()
            stream { flow { repeat(2) { events += "made"; emit(it) } } }.collect { delay(1); events += "taken" }
            events
        },
        "a time-out around emit" to {
            runCatching { stream { flow { withTimeoutOrNull(5) { emit(1) } } }.collect { awaitCancellation() } }.isSuccess
        },
    )

    @TestFactory
    fun aCallerSeesNoDifference() =
        listOf(Dispatchers.Default, Dispatchers.Unconfined).flatMap { dispatcher ->
            cases.map { (name, case) ->
                dynamicTest("$name, on $dispatcher") {
                    assertThat(observe(Running.ALONE.work, dispatcher, case)).isEqualTo(observe(Work(), dispatcher, case))
                }
            }
        }

    private fun observe(work: Work, dispatcher: CoroutineDispatcher, case: suspend Work.() -> Any?): Any? =
        runBlocking(dispatcher) {
            // An unconfined coroutine behaves differently once it has been resumed.
            delay(1)
            work.case()
        }
}
