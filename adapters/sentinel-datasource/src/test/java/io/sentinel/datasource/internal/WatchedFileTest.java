package io.sentinel.datasource.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFileTest {

    private static final String YAML = "# limits\n- resource: a\n  count: 1000\n  intervalSec: 86400\n";

    private final AtomicLong nanos = new AtomicLong();
    private Path path;
    private WatchedFile file;

    @BeforeEach
    void watch(@TempDir Path directory) throws IOException {
        path = Files.writeString(directory.resolve("flow.yml"), "[]");
        file = WatchedFile.at(path, UTF_8, new Settling(true, Duration.ofSeconds(3), nanos::get));
        file.read();
    }

    private boolean hasChangedAfter(long ms) {
        nanos.addAndGet(Duration.ofMillis(ms).toNanos());
        return file.hasChanged();
    }

    @Test
    void aSlowWriterIsWaitedForWhereverItPauses() throws IOException {
        for (int written = 0; written <= YAML.length(); written++) {
            Files.writeString(path, YAML.substring(0, written));
            assertThat(hasChangedAfter(0)).isFalse();
            assertThat(hasChangedAfter(2999)).isFalse();
        }

        assertThat(hasChangedAfter(1)).isTrue();
        assertThat(file.read()).isEqualTo(YAML);
        assertThat(hasChangedAfter(3000)).isFalse();
    }

    @Test
    void aWriteThatBeginsJustBeforeTheReadIsNotRead() throws IOException {
        Files.writeString(path, YAML);
        hasChangedAfter(0);
        assertThat(hasChangedAfter(3000)).isTrue();

        Files.writeString(path, "- resource: a\n  count: 1");

        assertThatThrownBy(file::read).hasMessageEndingWith("the file is being written");
        Files.writeString(path, YAML);
        hasChangedAfter(0);
        assertThat(hasChangedAfter(3000)).isTrue();
        assertThat(file.read()).isEqualTo(YAML);
    }

    @Test
    void aFileThatReturnsAfterADeletionSettlesToo() throws IOException {
        Files.delete(path);
        assertThat(hasChangedAfter(0)).isTrue();

        Files.writeString(path, "- resource: a\n  count: 1");

        assertThatThrownBy(file::read).hasMessageEndingWith("the file is being written");
        assertThat(hasChangedAfter(0)).isFalse();
    }

    @Test
    void onlyAFormatWhoseHalfCanBeValidWaits() {
        Duration interval = Duration.ofSeconds(3);

        assertThat(Settling.of(false, interval).hasLasted("new")).isTrue();
        assertThat(Settling.ofName("flow.JSON", interval).hasLasted("new")).isTrue();
        assertThat(Settling.of(true, interval).hasLasted("new")).isFalse();
        assertThat(Settling.ofName("flow.csv", interval).hasLasted("new")).isFalse();
    }

    @Test
    void atStartUpAFreshFileIsLeftToItsWriterForASecond() throws IOException {
        file.awaitWriter();

        assertThat(System.currentTimeMillis() - Files.getLastModifiedTime(path).toMillis())
                .isGreaterThanOrEqualTo(1000);
    }
}
