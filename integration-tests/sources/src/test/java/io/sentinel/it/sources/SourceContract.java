package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Rules;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.datasource.remote.RemoteRuleSource;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.it.servers.Link;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spring.observe.HealthReport;
import io.sentinel.spring.observe.SourceSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What every remote source does. Its client reaches the server through a {@link Link}; the test goes around it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class SourceContract {

    static final String SECRET = "hunter2-Zq";
    static final Duration NEVER = Duration.ofDays(1);
    static final Duration OFTEN = Duration.ofMillis(300);

    /** Outages come last: a client that the whole JVM shares is slow to listen again after one. */
    static final int WITH_OUTAGE = Integer.MAX_VALUE;

    private static final AtomicInteger KEYS = new AtomicInteger();

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    Path directory;
    Link link;
    Sentinel sentinel;

    /** Each test has a document of its own. */
    String key;

    /** Starts the server, and returns the way to it. */
    abstract Link startServer() throws Exception;

    abstract RuleStore store() throws Exception;

    /** The same store as {@code <kind>.<key>=<value>}. */
    abstract List<String> properties();

    abstract void put(String document) throws Exception;

    abstract void delete() throws Exception;

    boolean losesDocuments() {
        return false;
    }

    /** The names of threads that the client keeps for the whole JVM. */
    String sharedThreads() {
        return "";
    }

    @BeforeAll
    void start(@TempDir Path temporary) throws Exception {
        directory = temporary;
        link = closedAtTheEnd(startServer());
    }

    <T extends AutoCloseable> T closedAtTheEnd(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @BeforeEach
    void newEngine() {
        key = "rules-" + KEYS.incrementAndGet();
        sentinel = Sentinel.builder().build();
    }

    @AfterEach
    void closeEngine() {
        sentinel.close();
        link.restore();
    }

    @Test
    void theFirstReadIsDoneWhenAttachingReturns() throws Exception {
        put(document("größe/订单"));

        attach(store(), NEVER);

        assertThat(resources()).containsExactly("größe/订单");
        assertThat(problem()).isNull();
    }

    /** No re-read helps here. The best of several changes counts, as a loaded machine can delay any one. */
    @Test
    void aChangeAppliesWithinTwoSeconds() throws Exception {
        put(document("first"));
        attach(store(), NEVER);
        Duration best = NEVER;

        for (int i = 0; i < 2 || (i < 10 && best.toMillis() > 2000); i++) {
            long began = System.nanoTime();
            put(document("change" + i));
            awaitRules("change" + i);
            best = Collections.min(List.of(best, Duration.ofNanos(System.nanoTime() - began)));
        }

        assertThat(best).isLessThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void aFaultyDocumentKeepsTheLastGoodRulesAndSaysWhy() throws Exception {
        put(document("good"));
        attach(store(), NEVER);

        put("[{\"resource\": \"valid\", \"count\": 1},\n {\"resource\": \"faulty\", \"count\": -5}]");

        awaitProblem(key + ", line 2, rule 2 (faulty): count is -5");
        assertThat(resources()).containsExactly("good");
        put("// mended\n" + document("next"));
        awaitRules("next");
    }

    @Test
    void aMissingDocumentIsReportedAndTheValidRulesOfTheFirstOneLoad() throws Exception {
        attach(store(), NEVER);
        assertThat(problem()).contains(key + " does not exist");

        put("[{\"resource\": \"valid\", \"count\": 1}, {\"resource\": \"faulty\"}]");

        awaitProblem("count is missing");
        assertThat(resources()).containsExactly("valid");
    }

    @Test
    void deletionClearsUnlessTheStoreLosesDocuments() throws Exception {
        put(document("first"));
        attach(store(), NEVER);

        delete();

        if (losesDocuments()) {
            awaitProblem("no longer exists");
            assertThat(resources()).containsExactly("first");
        } else {
            awaitRules();
        }
    }

    @Test
    void propertiesDescribeTheSameStore() throws Exception {
        put(document("bound"));

        application().run(context -> {
            assertThat(context).hasNotFailed();
            awaitRules("bound");
        });
    }

    ApplicationContextRunner application() {
        List<String> keys = new ArrayList<>(properties());
        keys.add(keys.get(0).replaceFirst("\\..*", ".rule-type=flow"));
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SentinelAutoConfiguration.class))
                .withBean(Sentinel.class, () -> sentinel)
                .withPropertyValues(keys.stream()
                        .map(each -> "spring.cloud.sentinel.datasource.ds." + each)
                        .toArray(String[]::new));
    }

    @Test
    @Order(WITH_OUTAGE)
    void aRestartWhileTheStoreIsDownRunsOnTheLastGoodCopyAndHealthSaysSo() throws Exception {
        put(document("kept"));
        Path copies = directory.resolve("last-good");
        ApplicationContextRunner application = application()
                .withPropertyValues(
                        "spring.cloud.sentinel.last-good.enabled=true",
                        "spring.cloud.sentinel.last-good.dir=" + copies);
        application.run(context -> {
            awaitRules("kept");
            assertThat(health()).contains("rules=source");
        });
        link.cut();
        sentinel = Sentinel.builder().build();

        application.run(context -> {
            assertThat(resources()).containsExactly("kept");
            assertThat(health()).contains("rules=last-good-copy", "status=UNKNOWN");
        });
        assertThat(copies).isNotEmptyDirectory();
    }

    private String health() {
        return HealthReport.of(sentinel, new SourceSettings(Map.of()))
                .details()
                .get("dataSource")
                .toString();
    }

    @Test
    void closeLeavesNoThread() throws Exception {
        put(document("first"));
        ThreadGroup group = attachInAGroup(NEVER);
        put(document("second"));
        awaitRules("second");
        assertThat(threadsOf(group)).anyMatch(name -> name.startsWith("sentinel-source-"));

        sentinel.close();

        eventually().untilAsserted(() -> assertThat(threadsOf(group)).isEmpty());
    }

    @Test
    @Order(WITH_OUTAGE)
    void closeDuringAnOutageLeavesNoThread() throws Exception {
        put(document("first"));
        ThreadGroup group = attachInAGroup(OFTEN);
        link.cut();
        awaitProblem("cannot be read");

        sentinel.close();

        eventually().untilAsserted(() -> assertThat(threadsOf(group)).isEmpty());
    }

    /** A thread is born into the group of the one that makes it, which tells this source's from the other tests'. */
    private ThreadGroup attachInAGroup(Duration refreshInterval) throws Exception {
        ThreadGroup group = new ThreadGroup(key);
        FutureTask<?> attaching = new FutureTask<>(() -> attach(store(), refreshInterval));
        new Thread(group, attaching).start();
        attaching.get();
        return group;
    }

    private List<String> threadsOf(ThreadGroup group) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> group.parentOf(thread.getThreadGroup()))
                .map(Thread::getName)
                .filter(name -> !name.matches("CompletableFutureDelayScheduler|ForkJoinPool.*|" + sharedThreads()))
                .toList();
    }

    @Test
    @Order(WITH_OUTAGE)
    void aStoreThatIsDownAtStartUpIsRetried() throws Exception {
        put(document("late"));
        link.cut();

        attach(store(), NEVER);

        awaitProblem("cannot be read");
        assertThat(resources()).isEmpty();
        link.restore();
        awaitRules("late");
    }

    @Test
    @Order(WITH_OUTAGE)
    void anOutageKeepsTheRulesAndAChangeDuringItIsPickedUpAfterIt() throws Exception {
        put(document("before"));
        attach(store(), OFTEN);

        link.cut();
        awaitProblem("cannot be read");
        put(document("during"));

        assertThat(resources()).containsExactly("before");
        link.restore();
        awaitRules("during");
    }

    /** The old connections stay open and dead, so nothing tells the client that it has missed a notification. */
    @Test
    @Order(WITH_OUTAGE)
    void aChangeWhoseNotificationVanishedIsPickedUp() throws Exception {
        put(document("before"));
        attach(store(), OFTEN);

        link.silence();
        put(document("unannounced"));
        link.restore();

        awaitRules("unannounced");
    }

    static String document(String resource) {
        return "[{\"resource\": \"" + resource + "\", \"count\": 5}]";
    }

    RemoteRuleSource attach(RuleStore store, Duration refreshInterval) {
        RemoteRuleSource source = RemoteRuleSource.builder(RuleType.FLOW, store)
                .refreshInterval(refreshInterval)
                .startupWait(Duration.ofSeconds(60))
                .build();
        sentinel.rules().attach(source);
        return source;
    }

    List<String> resources() {
        return sentinel.rules().inForce(RuleType.FLOW).stream()
                .map(FlowRule::getResource)
                .toList();
    }

    String problem() {
        List<Rules.SourceStatus> sources = sentinel.rules().sources();
        assertThat(sources.toString()).doesNotContain(SECRET);
        return sources.get(0).problem();
    }

    void awaitRules(String... expected) {
        eventually().untilAsserted(() -> {
            assertThat(problem()).isNull();
            assertThat(resources()).containsExactly(expected);
        });
    }

    void awaitProblem(String part) {
        eventually().untilAsserted(() -> assertThat(problem()).contains(part));
    }

    static ConditionFactory eventually() {
        return await().dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(50));
    }
}
