package io.sentinel.datasource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sentinel.rule.RuleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LastGoodCopyTest {

    private final Properties systemProperties =
            (Properties) System.getProperties().clone();

    @TempDir
    Path directory;

    @AfterEach
    void restoreSystemProperties() {
        System.setProperties(systemProperties);
    }

    private LastGoodCopy copy() {
        return LastGoodCopies.in(directory, "shop").copy("store", "a", "b");
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    @Test
    void theNextRunReadsWhatWasLastWritten() throws IOException {
        assertThat(copy().read()).isEmpty();
        assertThat(directory).isEmptyDirectory();

        copy().write("first");
        copy().write("订单");

        assertThat(copy().read()).contains("订单");
        assertThat(files()).hasSize(1);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aCopyIsReadFromADirectoryThatCannotBeWritten() throws IOException {
        copy().write("mine");
        Path parent = files().get(0).getParent();
        Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("r-x------"));
        try {
            assumeTrue(!Files.isWritable(parent), "root may write anywhere");
            assertThat(copy().read()).contains("mine");
        } finally {
            Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void noOtherApplicationKindOrKeyGetsIt() {
        copy().write("mine");
        LastGoodCopies shop = LastGoodCopies.in(directory, "shop");

        assertThat(List.of(
                        LastGoodCopies.in(directory, "Shop").copy("store", "a", "b"),
                        shop.copy("dashboard", "a", "b"),
                        shop.copy("store", "ab"),
                        shop.copy("store", "ab", ""),
                        shop.copy("store", "b", "a")))
                .allSatisfy(other -> assertThat(other.read()).isEmpty());
    }

    @Test
    void anyNameStaysInsideTheDirectory() throws IOException {
        for (String name : List.of("../..", "订单", "库存", "x".repeat(500), "")) {
            LastGoodCopies.in(directory, name).copy(name).write("text");
        }

        assertThat(files()).hasSize(5);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aCopyThatOthersCouldHaveWrittenIsNotRead() throws IOException {
        copy().write("mine");
        Path file = files().get(0);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));

        for (Path opened : List.of(file, file.getParent())) {
            Files.setPosixFilePermissions(opened, PosixFilePermissions.fromString("rwxrwx---"));
            assertThat(copy().read()).isEmpty();
            copy().write("again");
            assertThat(copy().read()).contains("again");
        }

        Files.createSymbolicLink(file, Files.move(file, directory.resolve("elsewhere")));
        assertThat(copy().read()).isEmpty();
    }

    @Test
    void aCopyOfAnotherUserIsNotRead() throws IOException {
        assumeTrue("root".equals(System.getProperty("user.name")), "only root can give a file away");
        copy().write("mine");

        Files.setAttribute(files().get(0), "unix:uid", 12345);

        assertThat(copy().read()).isEmpty();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aReaderNeverSeesHalfAWrite() {
        List<String> texts = List.of("a".repeat(100_000), "b".repeat(50_000));
        copy().write(texts.get(0));
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 20; i++) {
                copy().write(texts.get(i % 2));
            }
        });

        do {
            assertThat(texts.contains(copy().read().orElseThrow())).isTrue();
        } while (!writer.isDone());
        writer.join();
    }

    @Test
    void withNowhereToWriteNothingFails() throws IOException {
        Path notADirectory = Files.createFile(directory.resolve("file"));
        LastGoodCopy copy = LastGoodCopies.in(notADirectory, "shop").copy("store");

        copy.write("text");

        assertThat(copy.read()).isEmpty();
        System.setProperty("user.home", "?");
        assertThat(LastGoodCopies.of("shop", true, null)).isSameAs(LastGoodCopies.NONE);
    }

    @Test
    void rulesComeBackUnlessTheCopyIsDamaged() {
        var rules = RuleCodec.read(RuleType.FLOW, "f", "{resource: r, count: 5, intervalSec: 60}", RuleFormat.YAML)
                .orThrow();
        copy().writeRules(rules);
        assertThat(copy().readRules(RuleType.FLOW)).contains(rules);

        for (String damaged : List.of("", "[{\"resource\"")) {
            copy().write(damaged);
            assertThat(copy().readRules(RuleType.FLOW)).isEmpty();
        }
    }

    @Test
    void theSettingsChooseTheDirectoryOrTurnItOff() {
        System.setProperty("user.home", directory.toString());
        System.setProperty("csp.sentinel.last.good.enabled", "false");
        LastGoodCopies.of("shop").copy("store").write("text");
        assertThat(directory).isEmptyDirectory();

        LastGoodCopies.of("shop", true, null).copy("store").write("text");
        assertThat(directory.resolve(".sentinel/last-good")).isNotEmptyDirectory();

        System.setProperty("csp.sentinel.last.good.enabled", "true");
        System.setProperty(
                "csp.sentinel.last.good.dir", directory.resolve("named").toString());
        LastGoodCopies.of("shop").copy("store").write("text");
        assertThat(directory.resolve("named")).isNotEmptyDirectory();
    }
}
