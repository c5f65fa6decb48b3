package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.metric.RuleUse;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** More keys, origins and names than can be counted exactly. */
class KeyMemoryTest extends EngineTest {

    private static final Duration DAY = Duration.ofDays(1);
    private static final int BUDGET = 1 << 20;

    @BeforeEach
    void roomForAboutSixThousandKeys() {
        rebuild(settings -> settings.keyMemoryBytes(BUDGET).maxResources(100));
    }

    private static ParamFlowRule perKey(String resource, int count, Duration duration) {
        return ParamFlowRule.rate(resource, count, duration).perArgument(0);
    }

    private static EntryRequest key(int key) {
        return EntryRequest.of("r").args("key-" + key);
    }

    /** Every caller calls once in each round. Returns how often each got in. */
    private int[] inTurn(int rounds, int from, int to, IntFunction<EntryRequest> caller) {
        int[] passes = new int[to - from];
        for (int round = 0; round < rounds; round++) {
            for (int i = from; i < to; i++) {
                passes[i - from] += passed(1, caller.apply(i));
            }
        }
        return passes;
    }

    private static void assertLimitedTo(int limit, int[] passes) {
        assertThat(IntStream.of(passes).max()).hasValue(limit);
        assertThat(IntStream.of(passes).filter(each -> each == limit).count()).isGreaterThan(passes.length * 99L / 100);
    }

    static Stream<Arguments> everyWayToCountApart() {
        IntFunction<EntryRequest> origin = i -> from("origin-" + i, "r");
        IntFunction<EntryRequest> name = i -> EntryRequest.of("name-" + i);
        IntFunction<EntryRequest> key = KeyMemoryTest::key;
        IntFunction<EntryRequest> nameAndKey =
                i -> EntryRequest.of("name-" + i / 2).args(i % 2);
        IntFunction<EntryRequest> originAndKey =
                i -> from("origin-" + i / 2, "r").args("key-" + i % 2);
        return Stream.of(
                Arguments.of(perKey("r", 5, DAY), key, 5),
                Arguments.of(perKey("r", 1, DAY).queueing(Duration.ofMillis(1)), key, 1),
                Arguments.of(FlowRule.rate("r", 3, DAY).forEachOtherOrigin(), origin, 3),
                Arguments.of(FlowRule.rate("r", 9, DAY).forEachOtherOrigin().warmingUp(DAY), origin, 3),
                Arguments.of(FlowRule.rate("name-.*", 1, Duration.ofHours(1)).setRegex(true), name, 1),
                Arguments.of(perKey("r", 2, DAY).setLimitApp("other"), originAndKey, 2),
                Arguments.of(perKey("name-.*", 1, DAY).setRegex(true), nameAndKey, 1));
    }

    @ParameterizedTest
    @MethodSource("everyWayToCountApart")
    void nobodyExceedsTheLimitAndNewcomersStillGetIn(Rule rule, IntFunction<EntryRequest> caller, int limit) {
        load(rule);

        assertLimitedTo(limit, inTurn(limit + 1, 0, 30_000, caller));
        assertLimitedTo(1, inTurn(1, 30_000, 34_000, caller));
        assertThat(engine.keyMemoryUsedBytes()).isBetween(BUDGET / 2L, (long) BUDGET);
    }

    @Test
    void evictedUsageRunsOutNoSoonerThanItShouldAndAtMostAQuarterLate() {
        load(perKey("r", 2, DAY));
        inTurn(2, 0, 20_000, KeyMemoryTest::key);

        time.advance(DAY);
        assertThat(inTurn(1, 0, 20_000, KeyMemoryTest::key)).containsOnly(0);
        time.advance(DAY.dividedBy(4).plusNanos(1));
        assertLimitedTo(2, inTurn(3, 0, 20_000, KeyMemoryTest::key));
    }

    @Test
    void aFloodOfMadeUpKeysDoesNotBuildUpOverTheDays() {
        load(perKey("r", 1, DAY));
        for (int hour = 0; hour < 120; hour++) {
            assertThat(IntStream.of(inTurn(1, hour * 1000, hour * 1000 + 1000, KeyMemoryTest::key))
                            .sum())
                    .isGreaterThan(980);
            time.advance(Duration.ofHours(1));
        }
    }

    @Test
    void farPastTheBudgetItErrsOnlyTowardRefusing() {
        rebuild(settings -> settings.keyMemoryBytes(4096));
        load(perKey("r", 3, DAY));

        assertThat(IntStream.of(inTurn(5, 0, 20_000, KeyMemoryTest::key)).max().orElseThrow())
                .isBetween(1, 3);
        assertThat(engine.keyMemoryUsedBytes()).isLessThan(4096 + 512);
    }

    @Test
    void aFloodUnderOneRuleLeavesAnotherRuleAndItsRegularCallersExact() {
        load(perKey("r", 5, DAY), perKey("few", 5, DAY));
        IntFunction<EntryRequest> few = i -> EntryRequest.of("few").args(i);
        inTurn(5, 0, 500, few);
        inTurn(5, -1, 0, KeyMemoryTest::key);
        try (LogCapture log = new LogCapture()) {
            for (int batch = 0; batch < 200; batch++) {
                inTurn(1, batch * 1000, batch * 1000 + 1000, KeyMemoryTest::key);
                assertThat(refusal(key(-1)).getRetryAfter()).contains(DAY.plusNanos(1));
            }
            assertThat(log.messages()).singleElement().asString().contains("capacity.key-memory");
        }

        assertThat(engine.ruleUse("few")).containsExactly(new RuleUse.Keys(perKey("few", 5, DAY), 500, 500));
        assertThat(inTurn(5, 500, 1000, few)).containsOnly(5);
    }

    @Test
    void keysWithCallsInFlightAreNeverEvicted() {
        rebuild(settings -> settings.keyMemoryBytes(4096));
        load(ParamFlowRule.concurrency("r", 1).perArgument(0));
        List<AsyncEntry> open = IntStream.range(0, 1000)
                .mapToObj(i -> engine.asyncEntry(key(i)))
                .toList();
        assertThat(inTurn(1, 0, 1000, KeyMemoryTest::key)).containsOnly(0);

        open.forEach(Entry::exit);
        assertThat(inTurn(1, 0, 2000, KeyMemoryTest::key)).containsOnly(1);
        assertThat(engine.keyMemoryUsedBytes()).isLessThan(4096);
    }

    @Test
    void breakersThatAreEvictedWhileOpenStayOpenAndThenClose() {
        load(DegradeRule.errorCount("*", 0).setMinRequestAmount(1));
        IntFunction<EntryRequest> name = i -> EntryRequest.of("name-" + i);
        for (int i = 0; i < 5000; i++) {
            var unused = engine.admit(name.apply(i)).thenAccept(entry -> entry.end(Outcome.FAILURE));
        }
        advance(9999);
        assertThat(inTurn(1, 0, 5000, name)).containsOnly(0);
        assertThat(engine.keyMemoryUsedBytes()).isLessThan(BUDGET);

        advance(2502);
        assertThat(inTurn(2, 0, 5000, name)).containsOnly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyNameGetsItsOwnRulesWhicheverCameFirst(boolean unruledFirst) {
        load(
                perKey("hot-.*", 1, DAY).setRegex(true),
                AuthorityRule.allow("admin-.*", "ops").setRegex(true),
                FlowRule.rate("shut-.*", 0).setRegex(true));
        if (unruledFirst) {
            assertThat(inTurn(2, 0, 20_000, i -> EntryRequest.of("free-" + i))).containsOnly(2);
        }
        assertLimitedTo(1, inTurn(2, 0, 20_000, i -> EntryRequest.of("hot-" + i).args("key")));

        assertThat(Stream.of("free-a", "admin-a", "free-b", "shut-a", "free-c")
                        .map(name -> passed(3, from("guest", name))))
                .containsExactly(3, 0, 3, 0, 3);
    }

    @Test
    void aRuleThatIsRemovedGivesItsMemoryBackAndOneThatStaysKeepsItsUsage() {
        load(perKey("r", 1, DAY));
        inTurn(1, 0, 3000, KeyMemoryTest::key);
        load(perKey("r", 2, DAY));
        assertThat(inTurn(3, 0, 3000, KeyMemoryTest::key)).containsOnly(1);

        load();
        assertThat(engine.keyMemoryUsedBytes()).isZero();
    }

    @Test
    void racingThreadsGetNoMoreThanTheLimitWhileTheirKeysAreEvicted() throws Exception {
        rebuild(settings -> settings.keyMemoryBytes(1 << 16));
        load(perKey("r", 6, DAY));
        AtomicIntegerArray passes = new AtomicIntegerArray(1500);
        int all = race(4, () -> {
            int own = 0;
            for (int i = 0; i < 30_000; i++) {
                int key = ThreadLocalRandom.current().nextInt(passes.length());
                int passed = passed(1, key(key));
                passes.addAndGet(key, passed);
                own += passed;
            }
            return own;
        });

        assertThat(IntStream.range(0, passes.length()).map(passes::get).max()).hasValue(6);
        assertThat(all).isGreaterThan(1500 * 6 * 95 / 100);
    }

    @Test
    void textsWithOneHashCodeAreCountedApart() {
        load(perKey("r", 2, DAY));
        // "Aa" and "BB" have the same hash code, and so has any string of as many of them.
        IntFunction<EntryRequest> colliding = i -> EntryRequest.of("r")
                .args(Integer.toBinaryString(i | (1 << 16)).replace("0", "Aa").replace("1", "BB"));

        assertLimitedTo(2, inTurn(3, 0, 20_000, colliding));
    }
}
