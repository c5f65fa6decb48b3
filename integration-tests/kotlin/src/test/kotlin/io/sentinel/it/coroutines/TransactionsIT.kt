package io.sentinel.it.coroutines

import io.sentinel.annotation.SentinelResource
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.delay
import kotlinx.coroutines.reactor.awaitSingle
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.springframework.stereotype.Service
import org.springframework.transaction.ReactiveTransaction
import org.springframework.transaction.ReactiveTransactionManager
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.TransactionContextManager
import reactor.core.publisher.Mono

/** Advice inside the guard that works on the publisher which Spring makes of a suspend function. */
@Tag("reactor")
class TransactionsIT : Coroutines(SHOP) {

    private companion object {
        val SHOP by lazy { Running(Transactions::class.java, Orders::class.java) }
    }

    @EnableTransactionManagement
    class Transactions : ReactiveTransactionManager {
        val events = CopyOnWriteArrayList<String>()

        override fun getReactiveTransaction(definition: TransactionDefinition?): Mono<ReactiveTransaction> =
            record("begin").thenReturn(object : ReactiveTransaction {})

        override fun commit(transaction: ReactiveTransaction) = record("commit")

        override fun rollback(transaction: ReactiveTransaction) = record("rollback")

        private fun record(event: String): Mono<Void> = Mono.fromRunnable { events += event }
    }

    @Service
    class Orders {
        @Transactional
        @SentinelResource("work", fallback = "later")
        suspend fun save(events: MutableList<String>) {
            delay(1)
            // This fails outside a transaction.
            TransactionContextManager.currentContext().awaitSingle()
            events += whereAmI()
            error("The database is down")
        }

        private suspend fun later(events: MutableList<String>) {
            events += "fallback"
        }
    }

    @Test
    fun aFailureRollsBackBeforeItsFallbackAndARefusalBeginsNoTransaction() = test {
        val orders = shop.context.getBean(Orders::class.java)
        val events = shop.context.getBean(Transactions::class.java).events

        orders.save(events)
        refuse()
        orders.save(events)

        assertThat(events).containsExactly("begin", "/NORMAL/work", "rollback", "fallback", "fallback")
        assertThat(counts()).containsExactly(0, 1, 1, 1)
    }
}
