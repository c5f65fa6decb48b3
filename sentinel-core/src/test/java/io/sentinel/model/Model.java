package io.sentinel.model;

import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One rule as its documentation states it: single-threaded, with every event in a list, and no thought for speed. */
abstract class Model<R extends Rule> {

    static final long MS = 1_000_000;
    static final long SECOND = 1000 * MS;
    static final long REFUSED = -1;

    /** The wall clock at the start of a run. The steps of a window line up with that clock. */
    static final long START = 86_400 * SECOND;

    R rule;

    /** A call, from its arrival to its end. */
    static final class Visit {
        long arrival;
        long admitted;
        int count;
        String origin;
        String key;

        /** Which of a breaker's stays in a state admitted it. */
        int sawState;
    }

    /** The wait that the rule asks for, or {@link #REFUSED}. It takes nothing. */
    abstract long decide(Visit visit);

    /** No rule refused. */
    abstract void take(Visit visit);

    void end(Visit visit, Outcome outcome, long now) {}

    void reloaded() {}

    boolean mayCancel(Visit visit) {
        return true;
    }

    static final class Rate extends Model<FlowRule> {

        private final Map<String, List<Long>> logs = new HashMap<>();

        private List<Long> log(Visit visit) {
            return logs.computeIfAbsent(
                    rule.getLimitApp().equals("other") ? visit.origin : "", origin -> new ArrayList<>());
        }

        private long due(Visit visit) {
            int index = log(visit).size() + visit.count - 1 - (int) rule.getCount();
            return index < 0 ? visit.arrival : log(visit).get(index) + rule.getIntervalSec() * SECOND;
        }

        @Override
        long decide(Visit visit) {
            return visit.count <= rule.getCount() && due(visit) <= visit.arrival + 10 * MS ? 0 : REFUSED;
        }

        @Override
        void take(Visit visit) {
            List<Long> log = log(visit);
            long at = Math.max(Math.max(visit.arrival, due(visit)), log.isEmpty() ? 0 : log.get(log.size() - 1));
            log.addAll(Collections.nCopies(visit.count, at));
        }
    }

    static final class Concurrency extends Model<FlowRule> {

        private final Set<Visit> inside = new HashSet<>();

        @Override
        long decide(Visit visit) {
            return inside.size() + visit.count <= rule.getCount() ? 0 : REFUSED;
        }

        @Override
        void take(Visit visit) {
            inside.add(visit);
        }

        @Override
        void end(Visit visit, Outcome outcome, long now) {
            inside.remove(visit);
        }
    }

    static final class Queueing extends Model<FlowRule> {
        private Visit previous;

        @Override
        long decide(Visit visit) {
            long wait = previous == null
                    ? 0
                    : Math.max(
                            0,
                            previous.admitted
                                    + (long) Math.ceil(previous.count * 1e9 / rule.getCount())
                                    - visit.arrival);
            return wait <= rule.getMaxQueueingTimeMs() * MS ? wait : REFUSED;
        }

        @Override
        void take(Visit visit) {
            previous = visit;
        }
    }

    static final class HotParameter extends Model<ParamFlowRule> {

        private record Bucket(long spent, long refilledAt) {}

        private final Map<String, Bucket> buckets = new HashMap<>();

        private Bucket refilled(Visit visit) {
            Bucket bucket = buckets.getOrDefault(visit.key, new Bucket(0, visit.arrival));
            long elapsed = visit.arrival - bucket.refilledAt();
            long duration = rule.getDurationInSec() * SECOND;
            return elapsed <= duration
                    ? bucket
                    : new Bucket(
                            Math.max(0, bucket.spent() - elapsed * (long) rule.getCount() / duration), visit.arrival);
        }

        @Override
        long decide(Visit visit) {
            return refilled(visit).spent() + visit.count <= rule.getCount() + rule.getBurstCount() ? 0 : REFUSED;
        }

        @Override
        void take(Visit visit) {
            Bucket bucket = refilled(visit);
            buckets.put(visit.key, new Bucket(bucket.spent() + visit.count, bucket.refilledAt()));
        }
    }

    /** With one probe. The widening of a trial is left to the tests of fan-out, so no probe is cancelled here. */
    static final class Breaker extends Model<DegradeRule> {
        private record Ended(long at, boolean bad) {}

        /** The calls that were admitted in the present state, and have not been counted. */
        private final List<Visit> running = new ArrayList<>();

        private final List<Ended> ended = new ArrayList<>();
        private Long openedAt;
        private boolean halfOpen;
        private int state;
        private long lastProbe;
        private long length;

        @Override
        void reloaded() {
            long interval = rule.getStatIntervalMs() * MS;
            long slow = rule.grade() == DegradeRule.Grade.SLOW_RATIO ? ((long) rule.getCount() + 1) * MS : 0;
            long latest = slow > interval / 2 ? slow + Math.min(slow, interval) : interval;
            if (latest != length) {
                ended.clear();
                length = latest;
            }
        }

        @Override
        boolean mayCancel(Visit visit) {
            return !halfOpen || !running.contains(visit);
        }

        @Override
        long decide(Visit visit) {
            countSlowCalls(visit.arrival);
            long open = rule.getTimeWindow() * SECOND;
            halfOpen |= openedAt != null && visit.arrival >= openedAt + open;
            boolean mayProbe = running.isEmpty() || visit.arrival >= lastProbe + Math.max(open, 5 * SECOND);
            return openedAt == null || (halfOpen && mayProbe) ? 0 : REFUSED;
        }

        @Override
        void take(Visit visit) {
            running.add(visit);
            visit.sawState = state;
            lastProbe = visit.arrival;
        }

        @Override
        void end(Visit visit, Outcome outcome, long now) {
            if (visit.sawState == state) {
                countSlowCalls(now);
            }
            if (running.remove(visit) && outcome != Outcome.IGNORED) {
                count(rule.grade() != DegradeRule.Grade.SLOW_RATIO && outcome == Outcome.FAILURE, now);
            }
        }

        private void countSlowCalls(long now) {
            long slow = ((long) rule.getCount() + 1) * MS;
            while (rule.grade() == DegradeRule.Grade.SLOW_RATIO
                    && !running.isEmpty()
                    && running.get(0).admitted + slow <= now) {
                count(true, running.remove(0).admitted + slow);
            }
        }

        private void count(boolean bad, long now) {
            ended.add(new Ended(now, bad));
            if (halfOpen || isExceeded(now)) {
                openedAt = halfOpen && !bad ? null : Long.valueOf(now);
                halfOpen = false;
                ended.clear();
                running.clear();
                state++;
            }
        }

        private boolean isExceeded(long now) {
            long step = length / 20;
            long latest = ended.stream().mapToLong(Ended::at).max().orElseThrow();
            List<Ended> window = ended.stream()
                    .filter(call -> (START + call.at()) / step > (START + latest) / step - 20)
                    .toList();
            int minimum = rule.getMinRequestAmount();
            boolean badRun = ended.size() >= minimum
                    && ended.subList(ended.size() - minimum, ended.size()).stream()
                            .allMatch(call -> call.bad() && call.at() > now - 60 * SECOND);
            double bad = (double) window.stream().filter(Ended::bad).count();
            return (window.size() >= minimum || badRun)
                    && switch (rule.grade()) {
                        case ERROR_COUNT -> bad > rule.getCount();
                        case ERROR_RATIO -> bad / window.size() > rule.getCount() || bad == window.size();
                        case SLOW_RATIO -> bad / window.size() > rule.getSlowRatioThreshold() || bad == window.size();
                    };
        }
    }

    /** The published formula, over a log of every permit, for calls of weight 1. */
    static final class WarmUp extends Model<FlowRule> {

        private final Rate window = new Rate();
        private final Map<Long, Integer> passedBySecond = new HashMap<>();
        private Long second;
        private double store;

        @Override
        long decide(Visit visit) {
            double count = rule.getCount();
            double threshold = Math.floor(rule.getWarmUpPeriodSec() * count / 2);
            double capacity = threshold + Math.floor(rule.getWarmUpPeriodSec() * count / 2);
            long current = visit.arrival / SECOND;
            if (second == null) {
                store = capacity;
            } else if (current > second) {
                int passed = passedBySecond.getOrDefault(current - 1, 0);
                if (store < threshold || passed < Math.floor(count / 3)) {
                    store = Math.min(capacity, store + (current - second) * count);
                }
                store = Math.max(0, store - passed);
            }
            second = current;
            double rate = store < threshold
                    ? count
                    : 1 / ((store - threshold) * 2 / (count * (capacity - threshold)) + 1 / count);
            window.rule = FlowRule.rate("r", Math.floor(rate + 1e-9));
            return window.decide(visit);
        }

        @Override
        void take(Visit visit) {
            window.take(visit);
            passedBySecond.merge(second, visit.count, Integer::sum);
        }
    }
}
