package io.sentinel.datasource.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileRuleSourceTest {

    private final Sentinel sentinel = Sentinel.builder().build();
    private Path directory;
    private Path file;

    @BeforeEach
    void makeDirectory(@TempDir Path temporary) throws IOException {
        directory = Files.createDirectory(temporary.resolve("my rules+[1]"));
        file = Files.writeString(directory.resolve("flow.json"), limit(1));
    }

    @AfterEach
    void closeEngine() {
        sentinel.close();
    }

    @Test
    void theFilesRulesAreEnforcedOnceItIsAttached() throws IOException {
        Path yaml = Files.writeString(directory.resolve("flow.yml"), "- resource: a\n  count: 0\n");
        String location = yaml.toString();

        RuleSource source = FileRuleSource.builder(RuleType.FLOW, location)
                .name("limits")
                .refreshInterval(Duration.ofSeconds(1))
                .build();
        sentinel.rules().attach(source);

        assertThatThrownBy(() -> sentinel.entry("a")).isInstanceOf(FlowException.class);
        assertThat(rules().get(0).source()).contains(new RuleOwner("limits", RuleOwner.Tier.DATA_SOURCE));
    }

    @Test
    void aLocationIsAPathOrAFileUrlHoweverItIsWritten() {
        for (String location : List.of(
                " " + file + " ",
                "file:" + file,
                "file: " + file,
                "file://" + file,
                file.toUri().toString(),
                "file:" + Path.of("").toAbsolutePath().relativize(file))) {
            try (Sentinel fresh = Sentinel.builder().build()) {
                fresh.rules().attach(source(location).build());
                assertThat(fresh.rules().inForce(RuleType.FLOW)).as(location).containsExactly(FlowRule.rate("a", 1));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classpath:rules/flow.json", "classpath: rules/flow.json", "classpath:/rules/flow.json"})
    void aResourceInAJarLoadsAndNeedsNoThread(String location) throws IOException {
        Path jar = directory.resolve("app.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("rules/flow.json"));
            out.write(limit(4).getBytes(StandardCharsets.UTF_8));
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            sentinel.rules().attach(source(location).classLoader(loader).build());
        }
        assertThat(rules()).containsExactly(FlowRule.rate("a", 4));
        assertThat(pollers()).isEmpty();
    }

    @Test
    void aResourceInADirectoryReloads() throws IOException {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()}, null)) {
            sentinel.rules()
                    .attach(source("classpath:flow.json").classLoader(loader).build());
            Files.writeString(file, limit(2));
            awaitLimit(2);
        }
    }

    @Test
    void whatCannotBeLoadedStopsTheStartAndSaysWhy() throws IOException {
        assertRefused(directory.resolve("absent.json").toString(), "there is no file at " + directory);
        assertRefused("classpath:absent.json", "there is no absent.json on the class path");
        assertRefused(directory.toString(), "is not a regular file");
        assertRefused(Files.writeString(file, limit(-1)).toString(), "line 1, rule 1 (a): count is -1");
        assertRefused(Files.writeString(file, limit(1), StandardCharsets.UTF_16).toString(), "is not UTF-8 text");
        assertRefused(
                Files.write(file, new byte[RuleCodec.MAX_DOCUMENT_BYTES + 1]).toString(), "larger than 16 MB");
        assertThat(pollers()).isEmpty();
    }

    @Test
    void anEmptyFileAtTheStartIsReportedAndWatched() throws IOException {
        attach(Files.writeString(file, ""));
        assertThat(problem()).endsWith("the file is empty; write [] for no rules");

        Files.writeString(file, limit(2));
        awaitLimit(2);
    }

    @Test
    void aChangeIsSeenThoughSizeAndTimeStayTheSame() throws IOException {
        FileTime time = Files.getLastModifiedTime(file);
        attach(file);
        Path next = Files.setLastModifiedTime(Files.writeString(directory.resolve("next"), limit(2)), time);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        awaitLimit(2);
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs symbolic links")
    void theLinkSwapOfAConfigMapIsFollowed() throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve("..v1")).resolve("rules"), limit(1));
        Files.writeString(Files.createDirectory(directory.resolve("..v2")).resolve("rules"), limit(2));
        Path data = Files.createSymbolicLink(directory.resolve("..data"), Path.of("..v1"));
        attach(Files.createSymbolicLink(directory.resolve("rules"), Path.of("..data/rules")));

        Files.move(
                Files.createSymbolicLink(directory.resolve("..data_tmp"), Path.of("..v2")),
                data,
                StandardCopyOption.ATOMIC_MOVE);
        awaitLimit(2);
    }

    @Test
    void theLastGoodRulesStayUntilTheFileIsGoodAgain() throws IOException {
        attach(file);
        Files.writeString(file, "[{resource:'b',count:1},{resource:'c'}]");
        awaitProblem("count is missing");
        Files.writeString(file, "\n");
        awaitProblem("the file is empty");
        Files.writeString(file, limit(1));
        await().until(() -> problem() == null);
        Files.delete(file);
        awaitProblem("there is no file");

        Files.writeString(file, limit(1));
        await().until(() -> problem() == null);
        Files.writeString(file, "[]");
        await().until(() -> rules().isEmpty());
    }

    @Test
    void aYamlFileOfCommentsAloneKeepsTheRules() throws IOException {
        Path yaml = Files.writeString(directory.resolve("flow.yml"), "# limits\n- resource: a\n  count: 1\n");
        attach(Files.setLastModifiedTime(yaml, FileTime.fromMillis(0)));

        Files.writeString(yaml, "# lim");

        awaitProblem("holds no list of rules");
    }

    @Test
    void aChangeToAYamlFileMustLastBeforeItApplies() throws IOException {
        Path yaml = Files.writeString(directory.resolve("flow.yml"), "- resource: a\n  count: 5\n");
        attach(Files.setLastModifiedTime(yaml, FileTime.fromMillis(0)));
        long began = System.nanoTime();

        Files.writeString(yaml, "- resource: a\n  count: 1000\n");

        awaitLimit(1000);
        // A slower machine can only make this longer.
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void theFormatTheCharsetAndAConverterCanBeGiven() throws IOException {
        Charset gbk = Charset.forName("GBK");
        Files.writeString(file, "resource: 订单\ncount: 3", gbk);
        sentinel.rules()
                .attach(source(file.toString())
                        .format(RuleFormat.YAML)
                        .charset(gbk)
                        .build());
        Path custom = Files.writeString(directory.resolve("limit.txt"), "7");
        sentinel.rules()
                .attach(source(custom.toString())
                        .converter(text -> List.of(FlowRule.rate("a", Integer.parseInt(text))))
                        .build());

        assertThat(rules()).containsExactlyInAnyOrder(FlowRule.rate("订单", 3), FlowRule.rate("a", 7));
    }

    @Test
    void closingTheEngineEndsTheThread() {
        attach(file);
        assertThat(pollers()).hasSize(1);
        sentinel.close();
        assertThat(pollers()).isEmpty();
    }

    @Test
    void settingsThatCannotWorkAreRefused() {
        assertThatThrownBy(() -> source(" ")).hasMessageContaining("name a file");
        assertThatThrownBy(() -> source("a").refreshInterval(Duration.ZERO)).hasMessageContaining("1 ms or more");
    }

    private static String limit(int count) {
        return "[{\"resource\": \"a\", \"count\": " + count + "}]";
    }

    private static FileRuleSource.Builder source(String location) {
        return FileRuleSource.builder(RuleType.FLOW, location).refreshInterval(Duration.ofMillis(5));
    }

    private static List<String> pollers() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("sentinel-source-"))
                .toList();
    }

    private void attach(Path path) {
        sentinel.rules().attach(source(path.toString()).build());
    }

    private void assertRefused(String location, String reason) {
        assertThatThrownBy(() -> sentinel.rules().attach(source(location).build()))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageStartingWith(location)
                .hasMessageContaining(reason);
    }

    private void awaitLimit(int count) {
        await().untilAsserted(() -> assertThat(rules()).containsExactly(FlowRule.rate("a", count)));
    }

    private void awaitProblem(String reason) {
        await().untilAsserted(() -> assertThat(problem()).contains(reason));
        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));
    }

    private List<FlowRule> rules() {
        return sentinel.rules().inForce(RuleType.FLOW);
    }

    private String problem() {
        return sentinel.rules().sources().get(0).problem();
    }
}
