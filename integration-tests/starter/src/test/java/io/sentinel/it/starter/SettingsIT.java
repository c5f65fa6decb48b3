package io.sentinel.it.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.metric.Statistics;
import io.sentinel.rule.FlowRule;
import io.sentinel.time.ManualTimeSource;
import io.sentinel.time.TimeSource;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class SettingsIT extends Applications {

    private final Properties systemProperties =
            (Properties) System.getProperties().clone();

    @AfterEach
    void restoreSystemProperties() {
        System.setProperties(systemProperties);
    }

    @Test
    void byDefaultNoFileIsWrittenAndNoSystemPropertySet() {
        System.setProperty("user.home", directory.toString());
        ConfigurableApplicationContext context = run(
                application().properties("spring.application.name=shop"),
                "rules.flow.resource=r",
                "rules.flow.count=0");

        assertThat(admits(context.getBean(Sentinel.class), "r")).isFalse();
        context.close();

        assertThat(directory).isEmptyDirectory();
        assertThat(System.getProperties().stringPropertyNames())
                .noneMatch(name -> name.startsWith("csp.") || name.equals("project.name"));
    }

    @Test
    void theLogKeysShapeTheFiles() throws IOException {
        ConfigurableApplicationContext context = run(
                application().properties("spring.application.name=shop"),
                "log.dir=" + directory,
                "log.switch-pid=true",
                "metric.charset=UTF-16BE",
                "metric.file-single-size=10MB");
        admits(context.getBean(Sentinel.class), "größe");
        context.close();

        String name = "shop-metrics.log.pid" + ProcessHandle.current().pid() + ".*[0-9]";
        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files.filter(file -> file.getFileName().toString().matches(name)))
                    .singleElement()
                    .satisfies(file ->
                            assertThat(file).content(StandardCharsets.UTF_16BE).contains("|größe|1|"));
        }
    }

    @Test
    void rulesWorkWhenTheLogDirectoryCannotBeWrittenAndTheApplicationsLoggerSaysSo() throws IOException {
        Sentinel sentinel = run(
                        application().properties("logging.pattern.console=app-log %level %logger %msg%n"),
                        "log.dir=" + write("a-file", "").resolve("logs"),
                        "rules.flow.resource=r",
                        "rules.flow.count=0")
                .getBean(Sentinel.class);

        assertThat(admits(sentinel, "r")).isFalse();
        await().untilAsserted(() -> assertThat(output).containsPattern("app-log (WARN|ERROR) io.sentinel "));
        assertThat(admits(sentinel, "r")).isFalse();
        assertThat(admits(sentinel, "other")).isTrue();
    }

    @Test
    void aSystemPropertyBeatsTheSpringKeyWhichBeatsTheSettingsFile() throws IOException {
        Path file = write(
                "sentinel.properties",
                "csp.sentinel.log.use.pid=true\ncsp.sentinel.log.dir=" + directory.resolve("file"));
        System.setProperty("csp.sentinel.config.file", file.toString());
        callAndClose("log.dir=" + directory.resolve("spring"));
        System.setProperty("csp.sentinel.log.dir", directory.resolve("system").toString());
        callAndClose("log.dir=" + directory.resolve("beaten"));

        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("sentinel.properties", "spring", "system");
        assertThat(directory.resolve("spring")).isDirectoryContaining("glob:**.pid*");
    }

    private void callAndClose(String... settings) {
        ConfigurableApplicationContext context = run(application(), settings);
        admits(context.getBean(Sentinel.class), "r");
        context.close();
    }

    @Test
    void theProjectNameBeatsSpringsAndSentinelsOwnBeatsBoth() {
        String[] names = {"spring.application.name=spring", "project.name=project"};
        assertThat(run(application().properties(names)).getBean(Sentinel.class).appName())
                .isEqualTo("project");
        System.setProperty("csp.sentinel.app.name", "own");
        assertThat(run(application().properties(names)).getBean(Sentinel.class).appName())
                .isEqualTo("own");
    }

    @Test
    void capacityBoundsTheStatistics() {
        Sentinel sentinel = engine("capacity.max-resources=2");

        Stream.of("a", "b", "c", "d").forEach(resource -> admits(sentinel, resource));

        assertThat(sentinel.statistics().resources()).containsOnlyKeys("a", "b", Statistics.OVERFLOW);
    }

    @Test
    void everyValueOutOfRangeIsReportedWithItsKey() {
        assertThat(failureReport(
                        application(),
                        "capacity.max-resources=0",
                        "capacity.max-origins-per-resource=-1",
                        "capacity.max-callers=-2",
                        "capacity.keyMemory=1KB",
                        "metric.file-single-size=0",
                        "metric.file-total-count=0"))
                .contains(
                        KEY + "capacity.max-resources: The number of resources is 0; use 1 or more",
                        "max-origins-per-resource: The number of origins is -1",
                        "max-callers: The number of callers is -2",
                        "key-memory: The key memory in bytes is 1024",
                        "file-single-size: The size of a metric file is 0",
                        "file-total-count: The number of metric files is 0");
    }

    static class FakeClock {
        @Bean
        TimeSource time() {
            return new ManualTimeSource();
        }
    }

    @ParameterizedTest
    @CsvSource({"10, 9", "1, 30"})
    void theColdFactorSetsTheStartingRateAndIsThreeUnlessAboveOne(int factor, int admitted) {
        Sentinel sentinel =
                run(application(FakeClock.class), "flow.cold-factor=" + factor).getBean(Sentinel.class);
        sentinel.rules().load(FlowRule.rate("r", 90).warmingUp(Duration.ofSeconds(100)));

        assertThat(IntStream.range(0, 90).filter(i -> admits(sentinel, "r")).count())
                .isCloseTo(admitted, within(1L));
    }

    @Test
    void keysOfOtherFeaturesAndEmptyValuesDoNoHarm() {
        Sentinel sentinel = engine(
                "eager=true",
                "log.dir=",
                "metric.charset=",
                "transport.dashboard=",
                "transport.port=8719",
                "scg.fallback.mode=response",
                "filter.url-patterns=/**");

        assertThat(admits(sentinel, "r")).isTrue();
    }
}
