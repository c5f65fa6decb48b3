package io.sentinel.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.EngineTest;
import io.sentinel.rule.FlowRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockLogTest extends EngineTest {

    @Test
    void itKeepsThreeBackups(@TempDir Path logs) throws IOException {
        BlockLog log = new BlockLog(logs, engine.settings(), 1, ZoneOffset.UTC);
        engine.extensions().addListener(log);
        load(FlowRule.rate("r", 0));
        for (int refusals = 1; refusals <= 6; refusals++) {
            passed(refusals, "r");
            log.write(Long.MAX_VALUE, 0);
        }

        assertThat(logs.toFile().list()).hasSize(4);
        assertThat(Files.readString(logs.resolve("sentinel-block.log"))).endsWith("|6,0\r\n");
        assertThat(Files.readString(logs.resolve("sentinel-block.log.3"))).endsWith("|3,0\r\n");
    }
}
