package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.datasource.remote.RemoteRuleSource;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The {@code last-good.*} keys, with a source that the application declares as a bean. */
class LastGoodIT {

    @TempDir
    Path directory;

    private record Store(boolean up) implements RuleStore {
        @Override
        public String location() {
            return "store";
        }

        @Override
        public String read(Runnable changed) throws IOException {
            if (!up) {
                throw new IOException("refused");
            }
            return SourceContract.document("kept");
        }
    }

    private int rulesAtStart(String application, boolean storeIsUp, boolean enabled, Path copies) {
        AtomicInteger rules = new AtomicInteger();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SentinelAutoConfiguration.class))
                .withBean(
                        RuleSource.class,
                        () -> RemoteRuleSource.builder(RuleType.FLOW, new Store(storeIsUp))
                                .build())
                .withPropertyValues(
                        "spring.application.name=" + application,
                        "spring.cloud.sentinel.last-good.enabled=" + enabled,
                        "spring.cloud.sentinel.last-good.dir=" + copies)
                .run(context -> rules.set(context.getBean(Sentinel.class)
                        .rules()
                        .inForce(RuleType.FLOW)
                        .size()));
        return rules.get();
    }

    @Test
    void onlyTheSameApplicationGetsTheCopyAndOnlyWhileCopiesAreOn() {
        rulesAtStart("shop", true, true, directory);

        assertThat(rulesAtStart("shop", false, true, directory)).isOne();
        assertThat(rulesAtStart("billing", false, true, directory)).isZero();
        assertThat(rulesAtStart("shop", false, false, directory)).isZero();
    }

    @Test
    void withNowhereToWriteTheApplicationStartsOnItsStore() throws IOException {
        assertThat(rulesAtStart("shop", true, true, Files.createFile(directory.resolve("file"))))
                .isOne();
    }
}
