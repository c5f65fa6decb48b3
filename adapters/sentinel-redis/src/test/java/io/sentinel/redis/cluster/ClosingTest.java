package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.it.servers.Redis;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It looks at every thread of the JVM")
class ClosingTest extends FleetTest {

    @Test
    void closingLeavesTheFleetAtOnceAndNoThread() throws IOException {
        Redis redis = redis();
        Instance only = instance("shop", redis.uri(), tenAnHourForEveryResource());
        awaitSharing(List.of(only));
        only.store().close();

        assertThat(redis.cli("keys", "*")).isEmpty();
        assertThat(only.passed(15, "late")).isEqualTo(10);
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .noneMatch(name -> name.matches("sentinel-redis|lettuce.*")));
    }
}
