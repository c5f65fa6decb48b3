package io.sentinel.redis.cluster;

import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.FlowRule;
import io.sentinel.time.ManualTimeSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Redis, and a store that tries to reach it only when the test moves the clock. */
class ResumingTest {

    /** An attempt that began just before Redis came back may first use up its time to connect, and its time to greet. */
    private static final Duration WITHIN = Duration.ofSeconds(5).minus(Connector.TIMEOUT.multipliedBy(2));

    private final ManualTimeSource upkeep = new ManualTimeSource();

    @Test
    void sharingResumesWithinFiveSecondsHoweverManyAttemptsHaveFailed(@TempDir Path temp) throws IOException {
        try (Redis redis = new Redis(temp);
                RedisPermitStore store = RedisPermitStore.builder("shop", redis.uri())
                        .deadline(Connector.TIMEOUT)
                        .upkeepTime(upkeep)
                        .build();
                Sentinel engine = Sentinel.builder().build()) {
            engine.rules().load(FlowRule.rate("r", 10).setClusterMode(true));
            engine.extensions().setPermitStore(store);
            engine.entry("r").exit();
            upkeep.advance(WITHIN);
            await().until(store::isSharing);

            for (int outageSeconds : new int[] {2, 7, 120}) {
                redis.close();
                upkeep.advance(Duration.ofSeconds(outageSeconds));
                await().until(() -> !store.isSharing());
                redis.start();
                upkeep.advance(WITHIN);

                await().until(store::isSharing);
            }
        }
    }
}
