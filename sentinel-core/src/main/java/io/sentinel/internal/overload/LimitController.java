package io.sentinel.internal.overload;

import io.sentinel.internal.Services;
import io.sentinel.metric.AdaptiveStatus;
import io.sentinel.metric.AdaptiveStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Closes each round: reads the cohorts, lets each bottleneck decide, sorts the endpoints among the bottlenecks, and
 * publishes the terms of the next round. Apart from {@link #register}, one thread at a time uses it.
 */
final class LimitController {

    final ServerBacklog server = new ServerBacklog();
    final ColdStart coldStart;

    private final ThreadReserve reserve = new ThreadReserve();
    private final Queue<Cohort> registered = new ConcurrentLinkedQueue<>();
    private final Bottlenecks groups;
    private final List<Bottleneck> bottlenecks;
    private final BooleanSupplier mayStart;
    private long lastRoundAt;

    /** @param mayStart asked before a limit comes into force, and not while one is */
    LimitController(@Nullable Services services, BooleanSupplier mayStart) {
        this.coldStart = new ColdStart(services);
        this.groups =
                new Bottlenecks(services == null ? null : services.keyMemory().newTable());
        this.bottlenecks = groups.all();
        this.mayStart = mayStart;
    }

    void register(Cohort cohort) {
        registered.add(cohort);
    }

    /** Returns the status that holds until the next time. */
    AdaptiveStatus closeRound(long now) {
        if (bottlenecks.isEmpty()) {
            lastRoundAt = now;
            groups.addBottleneck(now);
        }
        long elapsed = now - lastRoundAt;
        lastRoundAt = now;
        coldStart.gate.closeRound();
        admitRegistered();
        // Read before the cohorts, so that it includes the thread of every call that they show as overdue.
        int busyThreads = server.busyThreads();
        for (Bottleneck each : bottlenecks) {
            each.beginReading(elapsed);
        }
        double typicalNanos = bottlenecks.get(0).load.meanBaseline();
        List<Endpoint> endpoints = new ArrayList<>();
        int overloaded = 0;
        for (Bottleneck each : bottlenecks) {
            overloaded += each.isQueueing() ? 1 : 0;
            for (Endpoint member : each.members) {
                member.review(each, coldStart, typicalNanos, now);
            }
            endpoints.addAll(each.members);
        }
        server.read(bottlenecks, endpoints);
        reserve.judge(endpoints, busyThreads, server.threads(), mayStart, now);
        boolean flooded = coldStart.isOverrun(endpoints, now);
        for (int i = 0; i < bottlenecks.size(); i++) {
            Bottleneck each = bottlenecks.get(i);
            boolean overrun = (flooded && i == 0)
                    || (reserve.hasHogs()
                            && each.members.stream().anyMatch(one -> one.threads.isHog() && one.isQueueing()));
            each.decide(overrun, overloaded <= 1, mayStart, elapsed, now);
        }
        groups.regroup(now);
        return publish(now);
    }

    /** How long the next round should be. */
    long roundNanos() {
        double nanos = LoadEstimator.LONGEST_ROUND_NANOS;
        for (Bottleneck each : bottlenecks) {
            nanos = Math.min(nanos, each.load.roundNanos());
        }
        return (long) nanos;
    }

    private void admitRegistered() {
        for (Cohort cohort = registered.poll(); cohort != null; cohort = registered.poll()) {
            Endpoint endpoint = cohort.endpoint;
            groups.follow(endpoint);
            endpoint.add(cohort);
            if (!cohort.small.equals(cohort)) {
                endpoint.add(cohort.small);
            }
        }
    }

    private AdaptiveStatus publish(long now) {
        Bottleneck worst = bottlenecks.get(0);
        List<SheddingLog> logs = new ArrayList<>();
        for (Bottleneck each : bottlenecks) {
            Shedding shedding = each.shedding();
            FairShare.Limits limits = shedding == null ? null : shedding.nextLimits();
            for (Endpoint member : each.members) {
                publish(member, each, limits);
            }
            each.log.update(shedding != null && shedding.isRefusing(now), each::cause, now);
            logs.add(each.log);
            worst = isWorse(each, worst) ? each : worst;
        }
        reserve.log.update(
                reserve.hasHogs(),
                () -> "calls that hang or are overdue hold " + reserve.hoggedThreads() + " of the server's threads",
                now);
        logs.add(reserve.log);
        SheddingLog.endThoseOver(logs, now);
        AdaptiveStatus status = worst.status();
        return reserve.hasHogs() && !worst.isShedding()
                ? worst.load.status(State.CAPPED, reserve.hoggedThreads(), status.inFlight())
                : status;
    }

    private static boolean isWorse(Bottleneck one, Bottleneck other) {
        return one.isShedding() != other.isShedding()
                ? one.isShedding()
                : one.sample().inFlight > other.sample().inFlight;
    }

    private void publish(Endpoint member, Bottleneck at, FairShare.@Nullable Limits limits) {
        Shedding shedding = at.shedding();
        Bottleneck first = bottlenecks.get(0);
        boolean hog = member.threads.isHog();
        Terms terms = Terms.FREE;
        Gate gate = null;
        if (member.holdsPlaces() && shedding != null && limits != null) {
            terms = new Terms.Limited(at, limits, member.costs(), shedding.trialCalls(member), hog);
            gate = at.gate;
        } else if (member.kind() == StreamDetector.Kind.NEW && first.isOverloaded()) {
            // Streams may fill the cap for seconds, and must not keep another endpoint from being measured.
            terms = new Terms.Capped(member.open() == 0 ? 1 : 0, first.log);
            gate = coldStart.gate;
        }
        member.publish(hog && !member.isQueueing() ? reserve.termsOf(member) : terms, gate);
    }
}
