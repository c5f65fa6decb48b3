package io.sentinel;

import static io.sentinel.spi.CircuitBreaker.State.CLOSED;
import static io.sentinel.spi.CircuitBreaker.State.HALF_OPEN;
import static io.sentinel.spi.CircuitBreaker.State.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sentinel.block.BlockException;
import io.sentinel.block.DegradeException;
import io.sentinel.block.FlowException;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.SentinelListener;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BreakerTest extends EngineTest {

    private final List<BreakerTransition> transitions = new ArrayList<>();
    private final DegradeRule onFirstError = DegradeRule.errorCount("r", 0).setMinRequestAmount(1);

    @BeforeEach
    void listen() {
        engine.extensions().addListener(new SentinelListener() {
            @Override
            public void onBreakerTransition(BreakerTransition transition) {
                transitions.add(transition);
            }
        });
    }

    private CircuitBreaker.State state() {
        return engine.breakers("r").get(0).currentState();
    }

    private void callFor(long millis) {
        Entry entry = hold("r");
        advance(millis);
        entry.exit();
    }

    private Entry probe() {
        load(onFirstError);
        fail(1, "r");
        advance(10_000);
        return hold("r");
    }

    @Test
    void anErrorCountOfNOpensOnTheNextErrorAndAGoodProbeCloses() {
        load(DegradeRule.errorCount("r", 2).setMinRequestAmount(1));
        fail(2, "r");
        assertThat(state()).isEqualTo(CLOSED);
        fail(1, "r");
        advance(9999);
        assertThat(refusal("r"))
                .isInstanceOf(DegradeException.class)
                .extracting(BlockException::getRetryAfter)
                .isEqualTo(Optional.of(Duration.ofMillis(1)));
        advance(1);
        assertThat(passed(3, "r")).isEqualTo(3);
        assertThat(transitions)
                .extracting(BreakerTransition::from, BreakerTransition::to, BreakerTransition::measure)
                .containsExactly(
                        tuple(CLOSED, OPEN, 3.0), tuple(OPEN, HALF_OPEN, null), tuple(HALF_OPEN, CLOSED, null));
    }

    @Test
    void aRatioMustBeExceededOnEnoughCalls() {
        load(DegradeRule.errorRatio("r", 0.5).measuredOver(Duration.ofSeconds(1), 4));
        fail(2, "r");
        assertThat(passed(2, "r")).isEqualTo(2);
        assertThat(state()).isEqualTo(CLOSED);
        fail(1, "r");
        assertThat(transitions).extracting(BreakerTransition::measure).containsExactly(0.6);
    }

    @Test
    void theCallThatReachesTheMinimumCanBeAGoodOne() {
        load(DegradeRule.errorRatio("r", 0.5));
        fail(4, "r");
        assertThat(passed(3, "r")).isOne();
    }

    @Test
    void aRatioOfOneOpensWhenAllFail() {
        load(DegradeRule.errorRatio("r", 1));
        fail(5, "r");
        assertThat(state()).isEqualTo(OPEN);
    }

    @Test
    void theWindowSlides() {
        load(DegradeRule.errorCount("r", 5).measuredOver(Duration.ofSeconds(60), 5));
        advance(59_500);

        assertThat(failEvery(100, 20)).isEqualTo(6);
    }

    @Test
    void callsThatHaveLeftTheWindowCountNoMore() {
        load(DegradeRule.errorCount("r", 5));
        fail(5, "r");
        advance(1000);
        fail(5, "r");

        assertThat(state()).isEqualTo(CLOSED);
    }

    /** Returns how many of the calls got in. */
    private int failEvery(long millis, int calls) {
        int admitted = 0;
        for (int i = 0; i < calls; i++) {
            CompletableFuture<AsyncEntry> call = engine.admit(EntryRequest.of("r"));
            if (!call.isCompletedExceptionally()) {
                admitted++;
                call.join().end(Outcome.FAILURE);
            }
            advance(millis);
        }
        return admitted;
    }

    @Test
    void aRunOfFailuresOpensItAtLowTraffic() {
        load(DegradeRule.errorRatio("r", 0.5));

        assertThat(failEvery(250, 20)).isEqualTo(5);
    }

    @Test
    void aRunThatTakesLongerThanAMinuteDoesNot() {
        load(DegradeRule.errorRatio("r", 0.5));

        assertThat(failEvery(15_000, 20)).isEqualTo(20);
        assertThat(transitions).isEmpty();
    }

    @Test
    void aQuietServiceThatFailsOneCallInTwentyStaysClosed() {
        load(DegradeRule.errorRatio("r", 0.5));
        for (int i = 0; i < 2000; i++) {
            hold("r").end(i % 20 == 0 ? Outcome.FAILURE : Outcome.SUCCESS);
            advance(i < 1000 ? 250 : 3000);
        }

        assertThat(transitions).isEmpty();
    }

    @Test
    void callsThatNeverEndAreSlowFromTheMomentTheyPassTheThreshold() {
        load(DegradeRule.slowCalls("r", Duration.ofMillis(200), 1));
        int admitted = 0;
        for (int i = 0; i < 200; i++) {
            admitted += engine.admit(EntryRequest.of("r")).isCompletedExceptionally() ? 0 : 1;
            advance(10);
        }

        assertThat(admitted).isEqualTo(25);
        assertThat(state()).isEqualTo(OPEN);
    }

    @Test
    void aFewSlowCallsOfABatchAreWeighedAgainstItsFastOnesHoweverHighTheThreshold() {
        load(DegradeRule.slowCalls("r", Duration.ofMillis(10), 0.5));
        passed(1, "r");
        load(DegradeRule.slowCalls("r", Duration.ofSeconds(2), 0.5));
        passed(90, "r");
        List<AsyncEntry> slow = IntStream.range(0, 10).mapToObj(i -> hold("r")).toList();
        advance(2500);
        slow.forEach(Entry::exit);
        assertThat(state()).isEqualTo(CLOSED);

        advance(3000);
        slow = IntStream.range(0, 10).mapToObj(i -> hold("r")).toList();
        advance(2500);
        slow.forEach(Entry::exit);
        assertThat(state()).isEqualTo(OPEN);
    }

    @Test
    void aSlowCallIsCountedOnceAndAlsoIfItIsCancelled() {
        load(DegradeRule.slowCalls("r", Duration.ofMillis(50), 0.5).measuredOver(Duration.ofMinutes(1), 1));
        passed(1, "r");
        Entry slow = hold("r");
        advance(100);
        hold("r").end(Outcome.IGNORED);
        slow.exit();
        assertThat(state()).isEqualTo(CLOSED);

        Entry timedOut = hold("r");
        advance(100);
        timedOut.end(Outcome.IGNORED);
        assertThat(state()).isEqualTo(OPEN);
    }

    @Test
    void callsThatStillWaitInAQueueAreNotSlow() {
        load(
                FlowRule.rate("r", 2).queueing(Duration.ofSeconds(30)),
                DegradeRule.slowCalls("r", Duration.ofMillis(10), 0).setMinRequestAmount(1));
        for (int i = 0; i < 20; i++) {
            var unused = engine.admit(EntryRequest.of("r")).thenAccept(Entry::exit);
            advance(100);
        }
        advance(10_000);

        assertThat(transitions).isEmpty();
        assertThat(engine.statistics().totals("r").counts().completed()).isEqualTo(20);
    }

    @Test
    void aRuleForOneOriginLeavesTheOthersToTheDefaultBreaker() {
        load(
                RuleType.DEGRADE.copy(onFirstError).setLimitApp("batch"),
                DegradeRule.errorCount("*", 2).setMinRequestAmount(1));
        engine.asyncEntry(from("batch", "r")).end(Outcome.FAILURE);

        assertThat(passed(1, from("batch", "r"))).isZero();
        assertThat(passed(1, from("web", "r"))).isOne();
        fail(2, "r");
        assertThat(passed(1, from("web", "r"))).isZero();
    }

    @Test
    void aRuleForOtherGivesEachOriginABreaker() {
        load(onFirstError.setLimitApp("other"));
        engine.asyncEntry(from("a", "r")).end(Outcome.FAILURE);

        assertThat(List.of(passed(1, from("a", "r")), passed(1, from("b", "r")), passed(1, "r")))
                .containsExactly(0, 1, 1);
    }

    @Test
    void aSlowCallRuleLooksAtTimeAlone() {
        load(DegradeRule.slowCalls("r", Duration.ofMillis(50), 0.4).measuredOver(Duration.ofMinutes(1), 2));
        fail(1, "r");
        callFor(50);
        callFor(51);
        assertThat(state()).isEqualTo(CLOSED);
        callFor(51);
        advance(10_000);
        callFor(51);
        assertThat(state()).isEqualTo(OPEN);
        advance(10_000);
        fail(1, "r");
        assertThat(state()).isEqualTo(CLOSED);
    }

    @Test
    void onlyTheProbeDecides() {
        load(onFirstError);
        Entry earlySuccess = hold("r");
        Entry earlyFailure = hold("r");
        Entry probe = probe();

        earlySuccess.exit();
        assertThat(state()).isEqualTo(HALF_OPEN);
        assertThat(passed(3, "r")).isZero();
        probe.exit();
        earlyFailure.end(Outcome.FAILURE);
        assertThat(state()).isEqualTo(CLOSED);
    }

    @Test
    void aFailedProbeStartsANewTimeWindow() {
        probe().end(Outcome.FAILURE);
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofSeconds(10));
    }

    @Test
    void anIgnoredProbeFreesItsPlace() {
        probe().end(Outcome.IGNORED);

        assertThat(state()).isEqualTo(HALF_OPEN);
        assertThat(passed(3, "r")).isEqualTo(3);
    }

    @Test
    void aProbeThatALaterGuardRefusesFreesItsPlace() {
        load(onFirstError);
        fail(1, "r");
        advance(10_000);
        engine.extensions()
                .addGuard(call -> call.count() > 1 ? new Permit.Refused(new FlowException("r")) : Permit.FREE);

        assertThat(refusal(EntryRequest.of("r").count(2))).isInstanceOf(FlowException.class);
        assertThat(passed(3, "r")).isEqualTo(3);
    }

    @Test
    void aProbeThatNeverEndsIsJoinedByAnother() {
        Entry lost = probe();
        advance(9999);
        assertThat(passed(1, "r")).isZero();
        advance(1);
        assertThat(passed(1, "r")).isOne();
        lost.end(Outcome.FAILURE);

        assertThat(state()).isEqualTo(CLOSED);
    }

    @Test
    void twoBreakersOnOneResourceBothCloseWithoutFlapping() {
        load(onFirstError, RuleType.DEGRADE.copy(onFirstError).setTimeWindow(20));
        fail(1, "r");
        advance(11_000);
        assertThat(passed(50, "r")).isZero();
        advance(10_000);
        assertThat(passed(3, "r")).isEqualTo(3);
        assertThat(engine.breakers("r"))
                .extracting(CircuitBreaker::currentState)
                .containsExactly(CLOSED, CLOSED);
        assertThat(transitions).hasSize(6);
    }

    @Test
    void aRefusalFurtherDownOrACancellationIsNoFailure() {
        load(onFirstError, FlowRule.rate("inner", 0));
        assertThatThrownBy(() -> engine.call("r", () -> engine.call("inner", () -> 1)))
                .isInstanceOf(FlowException.class);
        assertThatThrownBy(() -> engine.call("r", () -> {
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(state()).isEqualTo(CLOSED);

        assertThatThrownBy(() -> engine.call("r", () -> {
                    throw new IOException("down");
                }))
                .isInstanceOf(IOException.class);
        assertThat(state()).isEqualTo(OPEN);
    }

    @Test
    void theDefaultBreakerIsPrivateToEachResourceWithoutItsOwn() {
        load(RuleType.DEGRADE.copy(onFirstError).setResource("*"), DegradeRule.errorCount("own", 100));
        fail(1, "r");
        fail(3, "own");
        assertThat(passed(1, "r")).isZero();
        assertThat(passed(1, "own")).isOne();
        assertThat(passed(1, "another")).isOne();
        assertThat(transitions).extracting(BreakerTransition::resource).containsExactly("r");

        engine.rules().editDefaultBreakerExclusions(excluded -> excluded.add("r"));
        assertThat(passed(1, "r")).isOne();
    }

    @Test
    void anOpenBreakerSurvivesAReloadButNotItsRemoval() {
        DegradeRule regex = onFirstError.setResource("r|s").setRegex(true);
        load(regex);
        fail(1, "r");
        load(DegradeRule.errorCount("t", 1), regex.setCount(3).setTimeWindow(30));
        assertThat(refusal("r").getRetryAfter()).contains(Duration.ofSeconds(30));
        load();
        load(regex);
        assertThat(state()).isEqualTo(CLOSED);
    }
}
