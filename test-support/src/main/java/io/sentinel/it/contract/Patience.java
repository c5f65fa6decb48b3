package io.sentinel.it.contract;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** How tests wait: for a condition, and long enough for a busy machine. */
public final class Patience {

    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private Patience() {}

    public static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(assertion);
    }
}
