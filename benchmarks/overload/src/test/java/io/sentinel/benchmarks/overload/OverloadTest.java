package io.sentinel.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Priority;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real engine in virtual time. The reported figures come from other seeds than this one. */
@Timeout(120)
@Execution(ExecutionMode.CONCURRENT)
class OverloadTest {

    private static final long SEED = 80_001;

    static Stream<Arguments> services() {
        return Targets.WORKERS.stream()
                .flatMap(workers -> Stream.of(Workload.values()).map(workload -> Arguments.of(workload, workers)));
    }

    @ParameterizedTest
    @MethodSource("services")
    void theTargetsHold(Workload workload, int workers) {
        Targets reached = Targets.measure(workload, workers, SEED, 1);
        System.out.println("| " + workers + " | " + workload.label() + " | " + reached + " |");

        SoftAssertions.assertSoftly(softly -> {
            softly.assertThat(reached.goodput()).as("goodput").isGreaterThanOrEqualTo(0.92);
            softly.assertThat(reached.coldGoodput()).as("from cold").isGreaterThanOrEqualTo(0.92);
            softly.assertThat(reached.p99Ratio()).as("p99").isLessThanOrEqualTo(3);
            softly.assertThat(reached.refused()).as("refused").isLessThan(0.005);
            softly.assertThat(reached.refusedAfter()).as("refused after").isLessThan(0.005);
            softly.assertThat(reached.recovered()).as("recovered").isGreaterThan(0.90);
            softly.assertThat(reached.critical()).as("critical").isGreaterThanOrEqualTo(0.99);
        });
    }

    @ParameterizedTest
    @EnumSource
    void eachIncidentMeetsItsTargetsInEveryRun(Incident incident) {
        assertThat(Simulation.worstOf(incident, SEED, 3, true)).allMatch(Incident.Figure::isMet);
    }

    @ParameterizedTest
    @EnumSource(names = {"HUNG_DEPENDENCY", "OWN_POOL", "FLOODING_TENANT", "THREADS_RUN_OUT", "EVENT_LOOPS"})
    void withoutProtectionTheIncidentIsAnOutage(Incident incident) {
        assertThat(Simulation.worstOf(incident, SEED, 1, false)).allMatch(figure -> figure.value() < 0.1);
    }

    @Test
    void aLargeServiceThatStartsBusyRefusesNothing() {
        Tally tally = Simulation.adaptive(Scenario.of(Workload.RETRIES, 200).then(10, 0.8), SEED);

        assertThat(tally.refusedShare(0, 10)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"STEADY", "CPU_BOUND", "HEAVY_TAIL"})
    void sheddingEndsWhenLostWorkersReturn(Workload workload) {
        Scenario scenario =
                Scenario.of(workload, 4).then(3, 0.8).then(8, 0.8, 2, 1).then(25, 0.8);

        assertThat(LongStream.range(SEED, SEED + 200)
                        .mapToDouble(seed -> Simulation.adaptive(scenario, seed).refusedShare(16, 36))
                        .average()
                        .orElseThrow())
                .isLessThan(0.005);
    }

    @Test
    void withoutProtectionNothingIsAnsweredInTime() {
        Tally tally = Simulation.run(Scenario.of(Workload.STEADY, 16).then(20, 2), SEED, false);

        assertThat(tally.goodput(5, 20)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 16, 200})
    void theLowerClassesGoFirst(int workers) {
        Tally tally = Simulation.adaptive(
                Scenario.of(Workload.STEADY, workers).then(5, 0.5).then(20, 5).withClasses(0.3, 4.4), SEED);

        assertThat(tally.successShare(10, 25, Priority.CRITICAL)).isGreaterThan(0.99);
        assertThat(tally.successShare(10, 25, Priority.NORMAL)).isGreaterThan(0.99);
        assertThat(tally.goodput(10, 25)).isGreaterThan(0.92);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 16, 200})
    void aSlowRampDoesNotTeachItThatWaitingIsNormal(int workers) {
        Scenario ramp = Scenario.of(Workload.STEADY, workers);
        for (int step = 0; step < 30; step++) {
            ramp = ramp.then(3, 0.6 + 0.03 * step);
        }
        Tally tally = Simulation.adaptive(ramp, SEED);

        assertThat(tally.goodput(60, 90)).isGreaterThan(0.92);
        assertThat(tally.p99Ratio(75, 90, request -> true)).isLessThan(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 200})
    void callsThatSlowDownWithWorkersToSpareAreSoonAllAdmittedAgain(int workers) {
        Tally tally = Simulation.adaptive(
                Scenario.of(Workload.STEADY, workers).then(10, 0.1).then(20, 0.1, workers, 6), SEED);

        assertThat(tally.refusedShare(15, 30)).isLessThan(0.005);
    }

    /** With all of autopilot, calls fit by their rank and their tenant's cost, which is from before the change. */
    @ParameterizedTest
    @ValueSource(longs = {SEED, SEED + 1, SEED + 2})
    void theQueueOfAPoolThatHasSlowedDownBecomesShortAgain(long seed) {
        double slow = 4 * Scenario.MEAN_WORK;
        double rate = 0.6 * Incident.CONNECTIONS / Scenario.MEAN_WORK;
        Incident.Load load = new Incident.Load(new SplittableRandom(seed), 40, new ArrayList<>());
        load.before("/a", rate, Exchange.Use.POOL, random -> Scenario.MEAN_WORK * random.nextDouble(0.8, 1.2));
        load.during("/a", "", rate, Exchange.Use.POOL, random -> slow * random.nextDouble(0.8, 1.2));
        Simulation.play(Incident.OWN_POOL, load.exchanges(), true, true);

        assertThat(new Incident.Result(load.exchanges(), 20, 40).goodput(Exchange.Use.POOL, Incident.CONNECTIONS))
                .isGreaterThan(0.92);
        assertThat(load.exchanges().stream()
                        .filter(each -> each.sent > 20 && !each.refused)
                        .mapToDouble(each -> each.answered - each.sent)
                        .average()
                        .orElseThrow())
                .isLessThan(3 * slow);
    }

    /** Nine calls in ten are hits of a cache, and a small sample often has no other kind. */
    @Test
    void aRouteWithRareLongCallsIsAdmittedAgainAfterAFlood() {
        ToDoubleFunction<RandomGenerator> work = random -> random.nextDouble() < 0.9 ? 0.004 : 0.364;
        double rate = 0.5 * Incident.CONNECTIONS / Scenario.MEAN_WORK;
        for (long seed = SEED + 40; seed < SEED + 50; seed++) {
            Incident.Load load = new Incident.Load(new SplittableRandom(seed), 30, new ArrayList<>());
            load.always("/a", "", rate, Exchange.Use.POOL, work);
            load.send("/a", "crawler", 4 * rate, Exchange.Use.POOL, work, 5, 12);
            load.exchanges().sort(Comparator.comparingDouble(each -> each.sent));
            Simulation.play(Incident.OWN_POOL, load.exchanges(), true, false);

            assertThat(new Incident.Result(load.exchanges(), 20, 30).refused(each -> true))
                    .as("seed %d", seed)
                    .isLessThan(0.02);
        }
    }

    /** Nothing ever queues here. With this seed the baseline stays that of the hits unless their tail is found. */
    @Test
    void aCacheThatHasBegunToMissIsNotShedAfterABurst() {
        ToDoubleFunction<RandomGenerator> work = random -> random.nextDouble() < 0.9 ? 0.004 : 1;
        Incident.Load load = new Incident.Load(new SplittableRandom(SEED + 11), 30, new ArrayList<>());
        load.before("/a", 120, Exchange.Use.THREAD, random -> 0.004);
        load.during("/a", "", 120, Exchange.Use.THREAD, work);
        load.send("/a", "", 480, Exchange.Use.THREAD, work, 15, 17);
        load.exchanges().sort(Comparator.comparingDouble(each -> each.sent));
        Simulation.play(Incident.OWN_POOL, load.exchanges(), true, false);

        assertThat(new Incident.Result(load.exchanges(), 22, 30).refused(each -> true))
                .isLessThan(0.005);
    }

    @Test
    void aStartUnderLoadWhoseFirstCallsAreSlowSettlesDown() {
        Tally tally = Simulation.adaptive(
                Scenario.of(Workload.STEADY, 16).then(1, 0.5, 16, 20).then(20, 3), SEED);

        assertThat(tally.goodput(7, 21)).isGreaterThan(0.92);
    }

    /** With this seed a few lucky calls keep ending while thousands share the cores. */
    @Test
    void aTrickleOfAnswersDoesNotHideThatAStartIsFlooded() {
        Tally tally = Simulation.adaptive(Scenario.of(Workload.CPU_BOUND, 200).then(2, 5), 900_001);

        assertThat(tally.refusedShare(0, 1)).isGreaterThan(0.5);
    }

    /** With this seed a route moves to another bottleneck in the middle of a probe, and both probes sample it. */
    @Test
    void aSampleThatAnotherProbeHasUsedDoesNotCloseARoute() {
        Tally tally = Simulation.adaptive(Scenario.of(Workload.STREAMS, 16).then(10, 2), 900_017);

        assertThat(tally.goodput(5, 10)).isGreaterThan(0.92);
    }

    /** Most of a probe's calls can still be open when it ends. */
    @Test
    void theOpenCallsOfAProbeShowThatALongTailHasDoubled() {
        Scenario scenario = Scenario.of(Workload.HEAVY_TAIL, 200).then(10, 0.8).then(10, 0.8, 200, 2);

        assertThat(LongStream.range(900_000, 900_010)
                        .mapToDouble(seed -> Simulation.adaptive(scenario, seed).goodput(15, 20))
                        .average()
                        .orElseThrow())
                .isGreaterThan(0.92);
    }

    /** The backlog from before the limit takes longer than the horizon to drain, which must not pass for a stream. */
    @ParameterizedTest
    @ValueSource(longs = {1001, 1002, 1003})
    void aPoolThatBecomesFarSlowerStaysProtected(long seed) {
        Incident.Load load = new Incident.Load(new SplittableRandom(seed), 40, new ArrayList<>());
        load.before("/a", 200, Exchange.Use.POOL, random -> 0.02 * random.nextDouble(0.8, 1.2));
        load.during("/a", "", 200, Exchange.Use.POOL, random -> 0.5 * random.nextDouble(0.8, 1.2));
        Simulation.play(Incident.OWN_POOL, load.exchanges(), true, false);

        assertThat(load.exchanges().stream().filter(each -> each.sent > 30 && each.sent < 38 && !each.refused))
                .hasSizeGreaterThan(100)
                .allMatch(each -> each.answered - each.sent < 2);
    }

    /** The test of the pile must hold back all the routes, although none shows a wait against its new baseline. */
    @ParameterizedTest
    @ValueSource(longs = {1005, 1018, 1039})
    void aSlightOverloadOfAPoolThatManyRoutesShareIsFound(long seed) {
        Incident.Load load = new Incident.Load(new SplittableRandom(seed), 40, new ArrayList<>());
        for (int route = 1; route <= 6; route++) {
            double work = 0.02 * route / 3.5;
            load.send("/" + route, "", 50, Exchange.Use.POOL, random -> work * random.nextDouble(0.6, 1.4), 0, 10);
            load.send("/" + route, "", 50, Exchange.Use.POOL, random -> work * random.nextDouble(0.9, 2.1), 10, 40);
        }
        load.exchanges().sort(Comparator.comparingDouble(each -> each.sent));
        Simulation.play(Incident.OWN_POOL, load.exchanges(), true, true);

        assertThat(new Incident.Result(load.exchanges(), 10, 40).goodput(Exchange.Use.POOL, Incident.CONNECTIONS))
                .isGreaterThan(0.9);
    }

    /** The old calls never end. Later another route needs most of the threads that are left. */
    @ParameterizedTest
    @ValueSource(ints = {1, 5, 10})
    void routesThatHungOnOneDependencyAllReturn(int routes) {
        Incident.Load load = new Incident.Load(new SplittableRandom(SEED), 120, new ArrayList<>());
        for (int route = 0; route < routes; route++) {
            load.send("/" + route, "", 40.0 / routes, Exchange.Use.THREAD, random -> 0.03, 0, 10);
            load.send("/" + route, "", 40.0 / routes, Exchange.Use.THREAD, random -> Incident.FOR_GOOD, 10, 40);
            load.send("/" + route, "", 40.0 / routes, Exchange.Use.THREAD, random -> 0.03, 40, 120);
        }
        load.send("/slow", "", 40, Exchange.Use.THREAD, random -> 0.5, 90, 120);
        load.exchanges().sort(Comparator.comparingDouble(each -> each.sent));
        Simulation.play(Incident.OWN_POOL, load.exchanges(), true, true);

        assertThat(new Incident.Result(load.exchanges(), 70, 120).inTime(each -> true))
                .isGreaterThan(0.99);
    }

    /** With this seed a probe corrects only the large tenant's baseline, and the small one's must follow. */
    @Test
    void aFloodOnAPoolThatHasSlowedDownIsSharedFairly() {
        Incident.Load load = new Incident.Load(new SplittableRandom(1004), 130, new ArrayList<>());
        load.send("/a", "small", 30, Exchange.Use.POOL, random -> 0.02 * random.nextDouble(0.7, 1.3), 0, 20);
        load.send("/a", "small", 30, Exchange.Use.POOL, random -> 0.16 * random.nextDouble(0.7, 1.3), 20, 130);
        load.send("/a", "large", 300, Exchange.Use.POOL, random -> 0.16 * random.nextDouble(0.7, 1.3), 40, 130);
        load.always("/b", "small", 50, Exchange.Use.THREAD, random -> 0.02);
        load.exchanges().sort(Comparator.comparingDouble(each -> each.sent));
        Simulation.play(Incident.OWN_POOL, 16, load.exchanges(), true, false);

        Incident.Result result = new Incident.Result(load.exchanges(), 55, 130);
        assertThat(result.goodput(Exchange.Use.POOL, 16)).isGreaterThan(0.9);
        assertThat(result.inTime(each -> each.tenant.equals("small"))).isGreaterThan(0.98);
    }

    /** With this seed the first probe begins when U is a tenth of the truth. */
    @Test
    void aProbeFollowsWhatTheDrainOfAFloodedStartShows() {
        Tally tally = Simulation.adaptive(Scenario.of(Workload.HEAVY_TAIL, 16).then(5, 10), 930_002);

        assertThat(tally.goodput(1, 3)).isGreaterThan(0.8);
    }

    /** With this seed the flooded route seems not to share a wait that is its own. */
    @Test
    void aFloodedRouteDoesNotLeaveItsLimitToTheStreams() {
        Tally tally = Simulation.adaptive(Scenario.of(Workload.STREAMS, 200).then(5, 10), 930_002);

        assertThat(tally.goodput(3, 5)).isGreaterThan(0.92);
    }

    /** Two workers often end no call for a moment, which must not put all fifty endpoints on trial again. */
    @Test
    void manyEndpointsOfASmallPoolStayUnderItsLimit() {
        Scenario scenario = Scenario.of(Workload.MANY_ENDPOINTS, 4).then(10, 2).then(10, 2, 4, 2);

        assertThat(LongStream.range(SEED, SEED + 30)
                        .mapToDouble(seed -> Simulation.adaptive(scenario, seed).goodput(15, 20)))
                .allMatch(goodput -> goodput > 0.7);
    }

    @Test
    void aFastEndpointWaitsForLessThanOneSlowCall() {
        Tally tally =
                Simulation.adaptive(Scenario.of(Workload.MIXED, 16).then(5, 0.8).then(20, 5), SEED);
        double ratio = tally.p99Ratio(10, 25, request -> request.endpoint().equals("/fast"));
        System.out.println("The fast endpoint's p99 is " + ratio + " times its own");

        assertThat(ratio).isLessThan(8);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 16, 200})
    void anAdaptiveRuleDoesTheSameForOneResource(int workers) {
        Tally tally = Simulation.run(
                Scenario.of(Workload.STEADY, workers).then(5, 0.8).then(20, 5),
                SEED,
                false,
                FlowRule.adaptiveConcurrency("/work", 1000));

        assertThat(tally.goodput(5, 25)).isGreaterThan(0.92);
        assertThat(tally.p99Ratio(10, 25, request -> true)).isLessThan(3);
    }
}
