package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TroubleLogTest {

    private final Logger logger = Logger.getLogger("io.sentinel");
    private final List<String> lines = new ArrayList<>();
    private final Handler handler = new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord line) {
            lines.add(line.getMessage());
        }
    };
    private final TroubleLog log = new TroubleLog();

    @BeforeEach
    void listen() {
        log.shared(0);
        logger.addHandler(handler);
    }

    @AfterEach
    void stopListening() {
        logger.removeHandler(handler);
    }

    private void notSharedAt(int second, String cause) {
        log.notShared(cause, 1, TimeUnit.SECONDS.toNanos(second));
    }

    @Test
    void aLaterCauseOfAnOutageIsNamedToo() {
        notSharedAt(2, "refused");
        notSharedAt(3, "WRONGPASS");
        notSharedAt(4, "refused");

        assertThat(lines).hasSize(2).last().asString().contains("WRONGPASS");
    }

    @Test
    void causesThatAllDifferDoNotFloodTheLogAndTheNextOutageIsLoggedAgain() {
        IntStream.range(2, 100).forEach(second -> notSharedAt(second, "cause " + second));
        assertThat(lines).hasSize(5);

        log.shared(TimeUnit.SECONDS.toNanos(100));
        notSharedAt(102, "cause 2");
        assertThat(lines).hasSize(7).last().asString().contains("cause 2");
    }
}
