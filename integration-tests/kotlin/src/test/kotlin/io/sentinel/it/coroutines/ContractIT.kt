package io.sentinel.it.coroutines

import io.sentinel.it.contract.Backend
import io.sentinel.it.contract.RunningContract
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.last
import kotlinx.coroutines.future.await
import kotlinx.coroutines.launch
import org.junit.jupiter.api.Nested

class ContractIT {

    abstract class InCoroutine(private val shop: Running, private val call: suspend Work.(Backend) -> String) :
        RunningContract(shop.engine, shop.time, shop.context.getBean(Backend::class.java), false, "work") {

        override fun start(): Started {
            val reply = CompletableFuture<Reply>()
            val job = CoroutineScope(Dispatchers.Default).launch {
                reply.complete(Reply.after(runCatching { shop.work.call(backend()) }.exceptionOrNull()))
            }
            return Started(reply) { job.cancel() }
        }
    }

    @Nested inner class Suspending : InCoroutine(Running.ALONE, { bare { it.work().await() } })

    @Nested inner class SuspendingWithOtherAdvice : InCoroutine(Running.WITH_OTHER_ADVICE, { bare { it.work().await() } })

    @Nested inner class Flowing : InCoroutine(Running.ALONE, { stream { replies(it) }.last() })

    @Nested inner class SuspendingFlow : InCoroutine(Running.ALONE, { streamLater { replies(it) }.last() })

    @Nested
    inner class SuspendingFlowWithOtherAdvice : InCoroutine(Running.WITH_OTHER_ADVICE, { streamLater { replies(it) }.last() })
}

private fun replies(backend: Backend) = flow {
    emit("first")
    emit(backend.work().await())
}
