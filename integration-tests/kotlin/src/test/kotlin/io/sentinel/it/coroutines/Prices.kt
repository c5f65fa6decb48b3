package io.sentinel.it.coroutines

import io.sentinel.annotation.SentinelResource
import io.sentinel.block.BlockException
import kotlinx.coroutines.delay
import org.springframework.stereotype.Component
import org.springframework.stereotype.Service

/** The manual's example. */
@Service
class Prices(private val quotes: Quotes) {

    @SentinelResource("price", blockHandler = "listPrice", fallback = "lastKnown")
    suspend fun price(item: String): Int = quotes.fetch(item)

    private fun listPrice(item: String, refusal: BlockException): Int = 100

    private suspend fun lastKnown(item: String, failure: Throwable): Int = quotes.cached(item)
}

@Component
class Quotes {
    suspend fun fetch(item: String): Int {
        delay(1)
        return mapOf("tea" to 3).getValue(item)
    }

    suspend fun cached(item: String): Int {
        delay(1)
        return 90
    }
}
