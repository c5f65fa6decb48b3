package io.sentinel.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The same scripted traffic through Alibaba's released jar and our engine. Where the two are meant to differ, a test
 * here shows both results.
 */
class DifferentialTest {

    private static final String[] ORIGINS = {"", "a", "b", "c"};

    /** Alibaba does not limit a call without an origin under a rule for other origins. By default, we do. */
    private static final String AS_ALIBABA = "skip";

    private final Random random = new Random(1);
    private final Set<String> verdicts = new TreeSet<>();
    private Pair pair;

    @AfterEach
    void close() {
        pair.close();
    }

    private Pair.Both agreed(Pair.Both call) {
        assertThat(call.ours()).isEqualTo(call.theirs());
        verdicts.add(call.ours());
        return call;
    }

    private Pair.Both enter(String resource) {
        return pair.enter("web", "", resource, 1);
    }

    private <T> T anyOf(T[] values) {
        return values[random.nextInt(values.length)];
    }

    /** Bursts on whole seconds, where a window of two buckets and a sliding one hold the same calls. */
    private void bursts(int seconds, int mostInABurst, Supplier<Pair.Both> call) {
        for (int second = 0; second < seconds; second++) {
            for (int calls = random.nextInt(mostInABurst); calls > 0; calls--) {
                agreed(call.get()).end(false);
            }
            pair.advance(1000);
        }
    }

    @Test
    void originsAndWeights() {
        pair = new Pair(
                FlowRule.rate("origins", 20),
                FlowRule.rate("origins", 9).forOrigin("a"),
                FlowRule.rate("origins", 4).forEachOtherOrigin().setWhenMissing(AS_ALIBABA));
        bursts(40, 60, () -> pair.enter("web", anyOf(ORIGINS), "origins", 1 + random.nextInt(3)));
        assertThat(verdicts)
                .containsExactly("FlowException a", "FlowException default", "FlowException other", Pair.PASS);
    }

    @Test
    void relate() {
        pair = new Pair(FlowRule.rate("read", 6).yieldingTo("write"), FlowRule.rate("write", 9));
        bursts(40, 40, () -> enter(random.nextBoolean() ? "read" : "write"));
        assertThat(verdicts).hasSize(2);
    }

    @Test
    void chain() {
        pair = new Pair(
                FlowRule.rate("chain", 7).enteredThrough("left"),
                FlowRule.rate("chain", 4).enteredThrough("right").forOrigin("a"));
        bursts(40, 60, () -> pair.enter(anyOf(new String[] {"left", "right", "third"}), anyOf(ORIGINS), "chain", 1));
        assertThat(verdicts).hasSize(3);
    }

    @Test
    void authorityAndTheSystemRate() {
        pair = new Pair(AuthorityRule.deny("guarded", "b", "c"), SystemRule.rate(8), FlowRule.rate("guarded", 3));
        bursts(30, 30, () -> pair.enter("web", anyOf(ORIGINS), random.nextBoolean() ? "guarded" : "free", 1));
        assertThat(verdicts).contains("AuthorityException b", "SystemBlockException qps", "FlowException default");
    }

    @Test
    void concurrency() {
        pair = new Pair(
                FlowRule.concurrency("slots", 5),
                FlowRule.concurrency("slots", 2).forEachOtherOrigin().setWhenMissing(AS_ALIBABA));
        List<Pair.Both> open = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            open.add(agreed(pair.enter("web", anyOf(ORIGINS), "slots", 1)));
            while (open.size() > 12 || (i == 999 && !open.isEmpty())) {
                open.remove(random.nextInt(open.size())).end(false);
            }
        }
        assertThat(verdicts).hasSize(3);
    }

    @Test
    void warmingUpAndCoolingDown() {
        pair = new Pair(FlowRule.rate("cold", 40).warmingUp(Duration.ofSeconds(5)));
        bursts(15, 150, () -> enter("cold"));
        bursts(10, 10, () -> enter("cold"));
        pair.advance(30_000);
        bursts(15, 80, () -> enter("cold"));
        assertThat(verdicts).hasSize(2);
    }

    /** Alibaba's caller really sleeps, so the waits are short. */
    @Test
    void queueing() {
        pair = new Pair(FlowRule.rate("queue", 500).queueing(Duration.ofMillis(9)));
        for (int i = 0; i < 200; i++) {
            agreed(enter("queue")).end(false);
            pair.advance(random.nextInt(20) == 0 ? 30 : random.nextInt(2));
        }
        pair.advance(10);
        assertThat(verdicts).hasSize(2);
    }

    /** The window never moves, and a slow call ends just as it becomes slow, so both count the same calls. */
    @ParameterizedTest
    @CsvSource({"0, 40", "1, 0.4", "2, 3"})
    void breakerTransitions(int grade, double count) {
        String resource = "breaker" + grade;
        pair = new Pair(new DegradeRule(resource)
                .setGrade(grade)
                .setCount(count)
                .setSlowRatioThreshold(0.4)
                .setStatIntervalMs(Integer.MAX_VALUE)
                .setTimeWindow(1));
        for (int i = 0; i < 2000; i++) {
            Pair.Both call = agreed(enter(resource));
            pair.advance(Math.min(41, random.nextInt(70)));
            call.end(random.nextInt(10) < 4);
        }
        assertThat(pair.ourTransitions)
                .isEqualTo(pair.theirTransitions)
                .contains("HALF_OPEN>OPEN 1.0", "HALF_OPEN>CLOSED null");
    }

    @Test
    void hotParameters() {
        pair = new Pair(ParamFlowRule.rate("hot", 4, Duration.ofSeconds(2))
                .perArgument(1)
                .setBurstCount(2)
                .except("vip", 9)
                .except(7, 0));
        Object[] values = {"x", "y", "vip", 7, 8L, null};
        for (int i = 0; i < 3000; i++) {
            agreed(pair.enter("web", "", "hot", 1 + random.nextInt(2), "first", anyOf(values)))
                    .end(false);
            pair.advance(random.nextInt(100) == 0 ? 5000 : random.nextInt(80));
        }
        assertThat(verdicts)
                .containsExactly(
                        "ParamFlowException 7",
                        "ParamFlowException 8",
                        "ParamFlowException vip",
                        "ParamFlowException x",
                        "ParamFlowException y",
                        Pair.PASS);
    }

    @Test
    void theyDifferAtTheEdgeOfABucketWhereAlibabaAdmitsTwiceTheLimit() {
        pair = new Pair(FlowRule.rate("edge", 10));
        List<Pair.Both> calls = new ArrayList<>();
        for (long wait : new long[] {499, 501}) {
            pair.advance(wait);
            Stream.generate(() -> enter("edge").end(false)).limit(30).forEach(calls::add);
        }
        assertThat(calls).filteredOn(call -> call.ours().equals(Pair.PASS)).hasSize(10);
        assertThat(calls).filteredOn(call -> call.theirs().equals(Pair.PASS)).hasSize(20);
    }

    @Test
    void theyDifferOnACallerWithNoOriginUnderAnAllowList() {
        pair = new Pair(AuthorityRule.allow("private", "a"));
        assertThat(enter("private").end(false))
                .extracting(Pair.Both::ours, Pair.Both::theirs)
                .containsExactly("AuthorityException ", Pair.PASS);
    }

    @Test
    void theyDifferOnACountBelowOne() {
        pair = new Pair(FlowRule.rate("rare", 0.5));
        assertThat(enter("rare").end(false))
                .extracting(Pair.Both::ours, Pair.Both::theirs)
                .containsExactly(Pair.PASS, "FlowException default");
    }

    @Test
    void theyDifferOnAHeavyCallInAQueueWhichAlibabaNeverCharges() {
        pair = new Pair(FlowRule.rate("heavy", 500).queueing(Duration.ofMillis(9)));
        agreed(pair.enter("web", "", "heavy", 1000)).end(false);
        assertThat(enter("heavy").end(false))
                .extracting(Pair.Both::ours, Pair.Both::theirs)
                .containsExactly("FlowException default", Pair.PASS);
    }

    @Test
    void theyDifferOnFailuresAtLowTraffic() {
        pair = new Pair(DegradeRule.errorRatio("quiet", 0.5));
        for (int i = 0; i < 5; i++) {
            agreed(enter("quiet")).end(true);
            pair.advance(250);
        }
        assertThat(enter("quiet").end(false))
                .extracting(Pair.Both::ours, Pair.Both::theirs)
                .containsExactly("DegradeException default", Pair.PASS);
    }

    @Test
    void theyDifferOnAnItemWhoseTypeIsNotTheArguments() {
        pair = new Pair(ParamFlowRule.rate("typed", 4, Duration.ofSeconds(1))
                .perArgument(0)
                .except(7, 0));
        assertThat(pair.enter("web", "", "typed", 1, 7L).end(false))
                .extracting(Pair.Both::ours, Pair.Both::theirs)
                .containsExactly("ParamFlowException 7", Pair.PASS);
    }
}
