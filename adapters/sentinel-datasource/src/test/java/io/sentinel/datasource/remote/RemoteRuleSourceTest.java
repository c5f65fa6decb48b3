package io.sentinel.datasource.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sentinel.Sentinel;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class RemoteRuleSourceTest {

    private static final String RULE = "{\"resource\": \"a\", \"count\": 1}";

    private Sentinel sentinel = Sentinel.builder().build();

    @TempDir
    Path home;

    @AfterEach
    void close() {
        sentinel.close();
    }

    private static class Store implements RuleStore {
        final AtomicInteger reads = new AtomicInteger();
        volatile Callable<String> answer;
        volatile Runnable hint;
        volatile String cached;
        volatile boolean closed;
        String server = "one";
        boolean losesDocuments;
        boolean prefersCachedCopy;

        Store(Callable<String> answer) {
            this.answer = answer;
        }

        @Override
        public String location() {
            return "store";
        }

        @Override
        public String read(Runnable changed) throws Exception {
            hint = changed;
            reads.incrementAndGet();
            return answer.call();
        }

        @Override
        public List<String> identity() {
            return List.of(server);
        }

        @Override
        public boolean losesDocuments() {
            return losesDocuments;
        }

        @Override
        public boolean prefersCachedCopy() {
            return prefersCachedCopy;
        }

        @Override
        public String cachedCopy() {
            return cached;
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    private static RemoteRuleSource.Builder source(RuleStore store) {
        return RemoteRuleSource.builder(RuleType.FLOW, store)
                .refreshInterval(Duration.ofMillis(5))
                .startupWait(Duration.ofSeconds(30));
    }

    private List<FlowRule> rules() {
        return sentinel.rules().inForce(RuleType.FLOW);
    }

    private String problem() {
        return sentinel.rules().sources().get(0).problem();
    }

    private static String down() throws IOException {
        throw new IOException("the request failed", new ConnectException("refused"));
    }

    /** The manual's example of a store of one's own. */
    record SettingsTable(Map<String, String> table, String row) implements RuleStore {
        @Override
        public String location() {
            return "settings/" + row;
        }

        @Override
        public String read(Runnable changed) {
            return table.get(row);
        }
    }

    @Test
    void aStoreOfOnesOwnIsPolledAndItsNameChoosesTheFormat() {
        Map<String, String> table = new ConcurrentHashMap<>(Map.of("flow.yml", "- resource: a\n  count: 1"));
        sentinel.rules().attach(source(new SettingsTable(table, "flow.yml")).build());
        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));

        table.clear();

        await().until(() -> rules().isEmpty());
    }

    @Test
    void aStoreThatHangsHoldsUpNeitherStartNorClose() {
        Store store = new Store(() -> new CompletableFuture<String>().get());

        sentinel.rules().attach(source(store).startupWait(Duration.ofMillis(10)).build());
        await().until(() -> store.reads.get() == 1);
        sentinel.close();

        assertThat(store.closed).isTrue();
    }

    @Test
    void theProblemEndsWhenTheSameDocumentCanBeReadAgain() {
        Store store = new Store(() -> RULE);
        sentinel.rules().attach(source(store).build());

        store.answer = RemoteRuleSourceTest::down;
        await().until(() -> "store cannot be read: the request failed (refused)".equals(problem()));
        assertThat(rules()).hasSize(1);
        store.answer = () -> RULE;

        await().until(() -> problem() == null);
    }

    @Test
    void anErrorDoesNotEndTheSource() {
        Store store = new Store(() -> {
            throw new NoClassDefFoundError("a/Client");
        });
        sentinel.rules().attach(source(store).build());
        assertThat(problem()).contains("NoClassDefFoundError: a/Client");

        store.answer = () -> RULE;

        await().until(() -> rules().size() == 1);
    }

    @Test
    void aCachedCopyServesOnlyUntilTheStoreHasAnswered() {
        Store store = new Store(RemoteRuleSourceTest::down);
        store.cached = RULE;
        sentinel.rules().attach(source(store).build());
        assertThat(rules()).hasSize(1);
        assertThat(problem()).contains("cannot be read");

        store.answer = () -> null;
        await().until(() -> rules().isEmpty());
        store.answer = RemoteRuleSourceTest::down;

        await().until(() -> String.valueOf(problem()).contains("cannot be read"));
        assertThat(rules()).isEmpty();
    }

    private void restartWith(Store store) {
        sentinel.close();
        sentinel = Sentinel.builder().build();
        sentinel.rules()
                .attach(source(store)
                        .lastGoodCopies(LastGoodCopies.in(home, "shop"))
                        .build());
    }

    private boolean restored() {
        return sentinel.rules().sources().get(0).restored();
    }

    @Test
    void aRestartDuringAnOutageRunsOnTheLastGoodRulesUntilTheStoreIsBack() {
        Store first = new Store(() -> RULE);
        restartWith(first);
        first.answer = () -> "[{resource: 'b'}]";
        await().until(() -> problem() != null);

        Store store = new Store(RemoteRuleSourceTest::down);
        restartWith(store);

        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));
        assertThat(restored()).isTrue();
        assertThat(problem()).contains("cannot be read");
        store.answer = () -> RULE;
        await().until(() -> problem() == null && !restored());
    }

    @Test
    void aCopyThatCouldNotBeWrittenOrWasDeletedIsWrittenAgain() throws IOException {
        Path blocked = Files.createFile(home.resolve("volume"));
        Store store = new Store(() -> RULE);
        sentinel.rules()
                .attach(source(store)
                        .refreshInterval(Duration.ofMillis(20))
                        .lastGoodCopies(LastGoodCopies.in(blocked, "shop"))
                        .build());
        Callable<List<Path>> copies = () -> {
            try (Stream<Path> files = Files.walk(home)) {
                return files.filter(file -> file.getFileName().toString().startsWith("flow-"))
                        .toList();
            }
        };

        Files.delete(blocked);
        Path copy = await().ignoreExceptions()
                .until(copies, found -> !found.isEmpty())
                .get(0);
        Files.delete(copy);

        await().until(() -> Files.exists(copy));
        assertThat(copy).content().contains("\"a\"");
    }

    @Test
    void theCopyBeatsTheValidPartOfAFaultyDocument() {
        restartWith(new Store(() -> RULE));

        restartWith(new Store(() -> "[{resource: 'b', count: 2}, {resource: 'a'}]"));

        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));
        assertThat(restored()).isTrue();
    }

    @Test
    void theCopyBringsBackNeitherDeletedRulesNorThoseOfAnotherServer() {
        restartWith(new Store(() -> RULE));
        Store other = new Store(RemoteRuleSourceTest::down);
        other.server = "two";
        restartWith(other);
        assertThat(rules()).isEmpty();

        restartWith(new Store(() -> null));
        restartWith(new Store(RemoteRuleSourceTest::down));

        assertThat(rules()).isEmpty();
    }

    @Test
    void aStoreThatCannotNameItselfRunsWithoutACopy() {
        Store store = new Store(() -> RULE);
        store.server = null;

        restartWith(store);

        assertThat(rules()).hasSize(1);
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void theCopyHoldsTheRulesAndNothingElseOfTheirDocument() throws IOException {
        restartWith(new Store(() -> "// password: hunter2\n" + RULE));

        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(Files::isRegularFile))
                    .singleElement()
                    .satisfies(
                            file -> assertThat(file).content().contains("\"a\"").doesNotContain("hunter2"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCopyOfAClientBeatsOursOnlyIfTheStoreSaysSo(boolean preferred) {
        restartWith(new Store(() -> RULE));
        Store store = new Store(RemoteRuleSourceTest::down);
        store.cached = "{resource: 'cached', count: 1}";
        store.prefersCachedCopy = preferred;

        restartWith(store);

        assertThat(rules()).containsExactly(FlowRule.rate(preferred ? "cached" : "a", 1));
        assertThat(restored()).isTrue();
    }

    @Test
    void inAStoreThatLosesDocumentsOnlyAnEmptyListClears() {
        Store store = new Store(() -> RULE);
        store.losesDocuments = true;
        restartWith(store);

        for (String[] lost :
                new String[][] {{null, "no longer exists"}, {" ", "is empty"}, {"null", "holds no list"}}) {
            store.answer = () -> lost[0];
            await().until(() -> String.valueOf(problem()).contains(lost[1]));
            assertThat(rules()).hasSize(1);
        }
        store.answer = () -> null;
        restartWith(store);
        assertThat(rules()).hasSize(1);

        store.answer = () -> "[]";
        await().until(() -> problem() == null && rules().isEmpty());
    }

    @Test
    void startUpWaitsForAStoreThatTimesOutAndThenConnectsAgain() {
        Store store = new Store(null);
        store.answer = () -> switch (store.reads.get()) {
            case 1 -> throw new IOException("no answer", new SocketTimeoutException());
            case 2 -> down();
            default -> RULE;
        };

        sentinel.rules()
                .attach(source(store).refreshInterval(Duration.ofDays(1)).build());

        assertThat(rules()).hasSize(1);
    }

    @Test
    void startUpDoesNotWaitForAStoreThatRefuses() {
        Store store = new Store(RemoteRuleSourceTest::down);

        sentinel.rules().attach(source(store).startupWait(Duration.ofDays(1)).build());

        assertThat(problem()).contains("refused");
    }

    @Test
    void aConverterSeesEachDocumentOnceAndNoEmptyOne() {
        List<String> seen = new CopyOnWriteArrayList<>();
        Store store = new Store(() -> "a");
        sentinel.rules()
                .attach(source(store)
                        .converter(text -> {
                            seen.add(text);
                            return FlowRule.rate(text, 1);
                        })
                        .build());
        await().until(() -> store.reads.get() > 3);
        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));

        store.answer = () -> " \n";

        await().until(() -> rules().isEmpty());
        assertThat(seen).containsExactly("a");
    }

    @Test
    void aHintDuringAReadIsNotLost() {
        Store store = new Store(null);
        store.answer = () -> {
            store.answer = () -> RULE;
            store.hint.run();
            return "[]";
        };

        sentinel.rules()
                .attach(source(store).refreshInterval(Duration.ofDays(1)).build());

        await().until(() -> rules().size() == 1);
    }

    /** A slower machine can only lower the count. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreThatHintsWithoutEndIsNotHammered(boolean failing) {
        Store store = new Store(null);
        store.answer = () -> {
            store.hint.run();
            return failing ? down() : RULE;
        };
        long began = System.nanoTime();

        sentinel.rules()
                .attach(source(store).refreshInterval(Duration.ofDays(1)).build());

        await().until(() -> store.reads.get() >= 5);
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(Duration.ofMillis(300));
    }
}
