package io.sentinel.it.contract;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.metric.Counts;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An entry spans the real work, is ended on every path, and counts once toward system rules. An adapter's test
 * extends this with a real application whose engine runs on a {@link ManualTimeSource}, and whose handler does
 * {@link Backend#work()}.
 */
public abstract class AdapterContract {

    /** What the caller made of the answer. */
    public enum Reply {
        OK,
        FAILED,
        /** The adapter's own form of a refusal: a 429, a typed exception, a status. */
        REFUSED;

        /** For a call that threw this, perhaps inside a future, or nothing. */
        public static Reply after(@Nullable Throwable thrown) {
            Throwable own = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            return own == null ? OK : own instanceof BlockException ? REFUSED : FAILED;
        }
    }

    /**
     * A call on its way.
     *
     * @param abandon gives up as a real caller would: disconnects, cancels the future or interrupts the thread
     */
    public record Started(CompletableFuture<Reply> reply, Runnable abandon) {}

    protected abstract Sentinel engine();

    protected abstract ManualTimeSource time();

    protected abstract Backend backend();

    /** The resources that one call enters, outermost first. */
    protected abstract List<String> resources();

    /** Whether the adapter's calls are inbound ones. */
    protected abstract boolean inbound();

    /** Starts one real call without waiting for it. */
    protected abstract Started start();

    /** False if the work cannot learn that its caller has gone, and so runs to its end. */
    protected boolean stopsWhenAbandoned() {
        return true;
    }

    /**
     * Starts a call whose consumer and provider are both guarded by {@link #engine()}. Empty if the two sides of the
     * adapter never share a resource name.
     */
    protected Optional<Supplier<Started>> callToItself() {
        return Optional.empty();
    }

    /**
     * Starts a call to a guarded method that also has a retry annotation, with three attempts and no delay. Empty if the
     * adapter guards no annotated methods.
     */
    protected Optional<Supplier<Started>> retriedCall() {
        return Optional.empty();
    }

    @BeforeEach
    @AfterEach
    final void startAfresh() {
        backend().reset();
        engine().rules().load();
        eventually(() -> assertEach(Traffic::inFlight, 0));
        time().advance(Duration.ofSeconds(62));
    }

    @Test
    final void theEntrySpansTheWork() {
        Started call = running();
        assertEach(Traffic::inFlight, 1);
        time().advance(Duration.ofMillis(250));
        backend().succeed();

        assertEnded(call, Reply.OK, new Counts(1, 0, 1, 0, 0, 1, 250_000));
    }

    @Test
    final void aFailureIsCountedWhenItHappens() {
        Started call = running();
        time().advance(Duration.ofMillis(100));
        backend().fail();

        assertEnded(call, Reply.FAILED, new Counts(1, 0, 1, 1, 0, 1, 100_000));
    }

    @Test
    final void aRefusedCallNeverStartsTheWork() {
        engine().rules().load(FlowRule.rate(innermost(), 0));

        assertEnded(start(), Reply.REFUSED, new Counts(0, 1, 0, 0, 0, 0, 0));
        assertThat(backend().started()).isZero();
    }

    @Test
    final void aSlotIsHeldUntilTheWorkEnds() {
        engine().rules().load(FlowRule.concurrency(resources().get(0), 1));
        Started first = running();
        assertThat(start().reply()).succeedsWithin(PATIENCE).isEqualTo(Reply.REFUSED);
        finish(first, backend()::fail, Reply.FAILED);

        finish(running(), backend()::succeed, Reply.OK);
    }

    @Test
    final void anAbandonedCallFreesItsSlotAndIsNoFailure() {
        engine().rules().load(FlowRule.concurrency(innermost(), 1), breakerOnFirstError());
        running().abandon().run();
        if (stopsWhenAbandoned()) {
            eventually(() -> assertEach(Traffic::inFlight, 0));
            assertEach(traffic -> traffic.lastMinute().completed(), 0);
        }
        backend().succeed();
        eventually(() -> assertEach(Traffic::inFlight, 0));

        assertEach(traffic -> traffic.lastMinute().failed(), 0);
        finish(running(), backend()::succeed, Reply.OK);
    }

    @Test
    final void aBreakerOpensAndRecovers() {
        engine().rules().load(breakerOnFirstError());
        finish(running(), backend()::fail, Reply.FAILED);
        assertThat(start().reply()).succeedsWithin(PATIENCE).isEqualTo(Reply.REFUSED);

        time().advance(Duration.ofSeconds(10));
        finish(running(), backend()::succeed, Reply.OK);
        assertThat(engine().breakers(innermost()))
                .extracting(CircuitBreaker::currentState)
                .containsExactly(CircuitBreaker.State.CLOSED);
    }

    @Test
    final void aRequestCountsOnceTowardSystemRulesAndOnlyIfItIsInbound() {
        engine().rules().load(SystemRule.rate(inbound() ? 2 : 0));
        finish(running(), backend()::succeed, Reply.OK);
        finish(running(), backend()::succeed, Reply.OK);

        assertThat(engine().statistics().inbound().lastMinute().passed()).isEqualTo(inbound() ? 2 : 0);
        if (inbound()) {
            assertThat(start().reply()).succeedsWithin(PATIENCE).isEqualTo(Reply.REFUSED);
        }
    }

    @ParameterizedTest
    @EnumSource
    final void aFaultThatTheHandlerThrowsIsAFailureAndFreesTheSlot(Fault fault) {
        engine().rules().load(FlowRule.concurrency(innermost(), 1));
        backend().plant(fault);

        assertFailedAndFreed(start());
    }

    @ParameterizedTest
    @EnumSource
    final void aFaultThatEndsTheWorkLaterIsAFailureAndFreesTheSlot(Fault fault) {
        engine().rules().load(FlowRule.concurrency(innermost(), 1));
        Started call = running();
        backend().failWith(fault);

        assertFailedAndFreed(call);
    }

    @TestFactory
    final Stream<DynamicTest> asProviderAndConsumer() {
        return callToItself().stream().map(start -> dynamicTest("a call is charged once", () -> chargedOnce(start)));
    }

    private void chargedOnce(Supplier<Started> start) {
        engine().rules()
                .load(resources().stream()
                        .map(resource -> FlowRule.concurrency(resource, 1))
                        .toArray(FlowRule[]::new));
        Started call = running(start);
        assertEach(Traffic::inFlight, 1);
        assertThat(start.get().reply()).succeedsWithin(PATIENCE).isEqualTo(Reply.REFUSED);
        finish(call, backend()::succeed, Reply.OK);

        assertEach(traffic -> traffic.lastMinute().passed(), 1);
        assertEach(traffic -> traffic.lastMinute().completed(), 1);
    }

    @TestFactory
    final Stream<DynamicTest> withARetryAnnotation() {
        return retriedCall().stream()
                .flatMap(start -> Stream.of(
                        dynamicTest("all attempts are one call", () -> attemptsAreOneCall(start)),
                        dynamicTest("a refusal is not retried", () -> refusalIsNotRetried(start))));
    }

    private void attemptsAreOneCall(Supplier<Started> start) {
        Started call = running(start);
        time().advance(Duration.ofMillis(100));
        backend().fail();
        eventually(() -> assertThat(backend().started()).isEqualTo(2));
        assertEach(Traffic::inFlight, 1);
        time().advance(Duration.ofMillis(150));
        backend().succeed();

        assertEnded(call, Reply.OK, new Counts(1, 0, 1, 0, 0, 1, 250_000));
    }

    private void refusalIsNotRetried(Supplier<Started> start) {
        // Dynamic tests share one run of the set-up.
        startAfresh();
        engine().rules().load(FlowRule.rate(innermost(), 0));

        assertEnded(start.get(), Reply.REFUSED, new Counts(0, 1, 0, 0, 0, 0, 0));
    }

    /** Some frameworks never answer after such a fault, so the entry must end while the caller is still waiting. */
    private void assertFailedAndFreed(Started call) {
        eventually(() -> {
            assertEach(traffic -> traffic.lastMinute().failed(), 1);
            assertEach(Traffic::inFlight, 0);
        });
        call.abandon().run();

        finish(running(), backend()::succeed, Reply.OK);
    }

    private String innermost() {
        return resources().get(resources().size() - 1);
    }

    private DegradeRule breakerOnFirstError() {
        return DegradeRule.errorCount(innermost(), 0).setMinRequestAmount(1);
    }

    private Started running() {
        return running(this::start);
    }

    private Started running(Supplier<Started> start) {
        int before = backend().started();
        Started call = start.get();
        eventually(() -> assertThat(backend().started()).isEqualTo(before + 1));
        return call;
    }

    private void finish(Started call, Runnable ending, Reply expected) {
        ending.run();
        assertThat(call.reply()).succeedsWithin(PATIENCE).isEqualTo(expected);
        eventually(() -> assertEach(Traffic::inFlight, 0));
    }

    private void assertEnded(Started call, Reply expected, Counts counts) {
        finish(call, () -> {}, expected);
        assertThat(resources())
                .isNotEmpty()
                .allSatisfy(resource -> assertThat(
                                engine().statistics().resource(resource).lastMinute())
                        .isEqualTo(counts));
    }

    private void assertEach(ToLongFunction<Traffic> reading, long expected) {
        for (String resource : resources()) {
            assertThat(reading.applyAsLong(engine().statistics().resource(resource)))
                    .as(resource)
                    .isEqualTo(expected);
        }
    }
}
