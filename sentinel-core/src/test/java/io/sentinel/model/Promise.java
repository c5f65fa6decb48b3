package io.sentinel.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.SystemRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * One thing that a rule promises, checked against a plain record of the calls that it covers. Each tier may hold a
 * version of the rule with a threshold of its own, and the highest is in force.
 */
final class Promise {

    enum Kind {
        RATE,
        BUCKET,
        CONCURRENCY,
        QUEUE,
        ALLOW_LIST,
        BREAKER
    }

    /** A call that the engine did not refuse, and that was not cancelled before it ran. */
    static final class Visit {
        String resource;
        String origin;
        String key;
        int weight;
        boolean inbound;
        long arrival;
        Long started;
        boolean ended;
    }

    private static final long MS = 1_000_000;

    final Kind kind;
    private final IntFunction<Rule> rule;
    private final long intervalNanos;

    /** The name of a call's counter; null if the rule does not cover the call. */
    private final Function<Visit, String> counter;

    /** Whether the rule's state is in the key memory, which may refuse early when it is short. */
    private final boolean evictable;

    private final NavigableMap<RuleOwner.Tier, Integer> counts = new TreeMap<>();
    private final Map<String, List<Visit>> visits = new HashMap<>();
    private int highestCount;

    Promise(
            Kind kind,
            int intervalSeconds,
            boolean evictable,
            IntFunction<Rule> rule,
            Function<Visit, String> counter) {
        this.kind = kind;
        this.intervalNanos = intervalSeconds * 1000L * MS;
        this.evictable = evictable;
        this.rule = rule;
        this.counter = counter;
    }

    /** Null takes the rule out of the tier. Returns what the tier must load for it. */
    Stream<Rule> set(RuleOwner.Tier tier, Integer count) {
        counts.compute(tier, (unused, before) -> count);
        if (counts.isEmpty()) {
            visits.clear();
            highestCount = 0;
        } else {
            highestCount = Math.max(highestCount, count());
        }
        return Stream.ofNullable(count).map(rule::apply);
    }

    Integer countIn(RuleOwner.Tier tier) {
        return counts.get(tier);
    }

    private int count() {
        return counts.lastEntry().getValue();
    }

    private boolean covers(Visit visit) {
        return !counts.isEmpty() && counter.apply(visit) != null;
    }

    private List<Visit> others(Visit visit) {
        return visits.computeIfAbsent(counter.apply(visit), unused -> new ArrayList<>());
    }

    private long permitsSince(Visit visit, long nanosAgo) {
        return others(visit).stream()
                .filter(other -> other.arrival > visit.arrival - nanosAgo)
                .mapToLong(other -> other.weight)
                .sum();
    }

    private long inFlight(Visit visit) {
        return others(visit).stream().filter(other -> !other.ended).count();
    }

    private boolean isListed(Visit visit) {
        return ((AuthorityRule) rule.apply(count())).origins().contains(visit.origin);
    }

    /** Nothing is over a limit. */
    void admitted(Visit visit) {
        if (!covers(visit)) {
            return;
        }
        boolean kept = switch (kind) {
            case RATE -> permitsSince(visit, intervalNanos - 10 * MS) + visit.weight <= count();
            // A bucket can be emptied at the end of one period and at the start of the next.
            case BUCKET ->
                permitsSince(visit, intervalNanos) + visit.weight
                        <= (visit.arrival > intervalNanos ? 2L * highestCount : count());
            case CONCURRENCY -> inFlight(visit) + visit.weight <= count();
            case ALLOW_LIST -> isListed(visit);
            case QUEUE, BREAKER -> true;
        };
        assertThat(kept)
                .as("%s holds at %d", rule.apply(count()), visit.arrival)
                .isTrue();
        others(visit).add(visit);
    }

    /** A queue leaves each call the time that its weight takes. */
    void started(Visit visit) {
        if (kind == Kind.QUEUE && covers(visit) && others(visit).contains(visit)) {
            for (Visit other : others(visit)) {
                if (!other.equals(visit) && other.started != null && other.started <= visit.started) {
                    assertThat(visit.started - other.started)
                            .isGreaterThanOrEqualTo(other.weight * intervalNanos / highestCount);
                }
            }
        }
    }

    long open() {
        return visits.values().stream()
                .flatMap(List::stream)
                .filter(visit -> !visit.ended)
                .count();
    }

    void cancelled(Visit visit) {
        visits.values().forEach(each -> each.remove(visit));
    }

    /** Whether this rule made the refusal, and had a reason to. */
    boolean explains(Visit visit, BlockException refusal, boolean memoryIsShort) {
        if (!covers(visit) || !isOwn(refusal)) {
            return false;
        }
        return (evictable && memoryIsShort)
                || switch (kind) {
                    // A permit that was taken early, or beside one that was, is booked up to 10 ms late.
                    case RATE -> permitsSince(visit, intervalNanos + 10 * MS) + visit.weight > slowestRate();
                    case BUCKET -> permitsSince(visit, Long.MAX_VALUE / 2) + visit.weight > count();
                    case CONCURRENCY -> inFlight(visit) + visit.weight > count();
                    case ALLOW_LIST -> !isListed(visit);
                    case QUEUE, BREAKER -> !others(visit).isEmpty();
                };
    }

    /** A cold rule has a third of its rate, and pays for a heavy call over several seconds. */
    private int slowestRate() {
        return rule.apply(count()) instanceof FlowRule flow && flow.behavior().warmsUp() ? 0 : count();
    }

    private boolean isOwn(BlockException refusal) {
        Rule own = rule.apply(count());
        if (own instanceof SystemRule) {
            return refusal instanceof SystemBlockException system
                    && system.getLimitType().equals(kind == Kind.RATE ? "qps" : "thread");
        }
        return own instanceof GatewayFlowRule
                ? refusal.getRule() instanceof ParamFlowRule converted
                        && converted.getResource().equals(own.subject())
                        && converted.getCount() == count()
                : own.equals(refusal.getRule());
    }

    @Override
    public String toString() {
        return kind + " " + counts;
    }
}
