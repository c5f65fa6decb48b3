package io.sentinel.spring.observe;

import io.sentinel.block.BlockException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.metric.Statistics;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Call;
import io.sentinel.spi.SentinelListener;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts refusals for the summary, and keeps samples of the latest. It runs at the full rate of an overload, so a
 * refusal costs one lookup and one striped addition, allocates nothing and reads no clock; ten a second for each cause
 * also leave a sample. A cause is a resource, a kind of rule and whether it is a shadow rule, so a flood of one kind
 * hides no other.
 */
final class RefusalRecorder implements SentinelListener {

    static final int MAX_CAUSES = 1000;
    static final int SAMPLES = 5;

    private static final int LONGEST_NAME = 1024;
    private static final long SAMPLE_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int KINDS = BlockException.Kind.values().length;

    private final Supplier<Instant> wallTime;
    private final AtomicInteger causes = new AtomicInteger();

    /** One for each kind, and then one for each kind in the shadow. */
    private final List<Map<String, Tally>> tallies = Stream.<Map<String, Tally>>generate(ConcurrentHashMap::new)
            .limit(2L * KINDS)
            .toList();

    RefusalRecorder(Supplier<Instant> wallTime) {
        this.wallTime = wallTime;
    }

    @Override
    public void onRefusal(Call call, BlockException refusal) {
        record(call, refusal, false);
    }

    @Override
    public void onShadowRefusal(Call call, BlockException refusal) {
        record(call, refusal, true);
    }

    @SuppressWarnings("EnumOrdinal") // An index that is never stored.
    private void record(Call call, BlockException refusal, boolean shadow) {
        Map<String, Tally> byResource = tallies.get(refusal.getKind().ordinal() + (shadow ? KINDS : 0));
        Tally tally = byResource.get(refusal.getResourceName());
        if (tally == null) {
            tally = add(byResource, refusal, shadow);
        }
        tally.count.increment();
        long due = tally.nextSampleNanos.get();
        if (call.nanos() >= due && tally.nextSampleNanos.compareAndSet(due, call.nanos() + SAMPLE_GAP_NANOS)) {
            tally.keep(sample(call, refusal, shadow));
        }
    }

    private Tally add(Map<String, Tally> byResource, BlockException refusal, boolean shadow) {
        boolean fits = causes.get() < MAX_CAUSES && refusal.getResourceName().length() <= LONGEST_NAME;
        Tally shared = fits ? null : byResource.get(Statistics.OVERFLOW);
        return shared != null
                ? shared
                : byResource.computeIfAbsent(fits ? refusal.getResourceName() : Statistics.OVERFLOW, name -> {
                    causes.incrementAndGet();
                    return new Tally(name, refusal.getKind(), shadow);
                });
    }

    /** The exception itself is not kept: that of a hot-parameter rule holds the request's value. */
    private Sample sample(Call call, BlockException refusal, boolean shadow) {
        return new Sample(
                wallTime.get(),
                Logs.shortened(refusal.getResourceName()),
                Logs.shortened(call.resource()),
                refusal.getKind(),
                shadow,
                Logs.shortened(call.caller().origin()),
                Logs.shortened(call.caller().entrance()),
                refusal.getRule(),
                refusal instanceof SystemBlockException system ? system.getLimitType() : null);
    }

    /** The samples of calls to the resource, and of refusals by its rules; newest first. */
    List<Sample> latest(String resource) {
        String name = Logs.shortened(resource);
        return tallies.stream()
                .flatMap(byResource -> byResource.values().stream())
                .flatMap(Tally::samples)
                .filter(sample ->
                        sample.resource().equals(name) || sample.called().equals(name))
                .sorted(Comparator.comparing(Sample::time).reversed())
                .toList();
    }

    /** What was counted since the last call, the most frequent first. If room is short, the quiet causes go. */
    synchronized List<Count> drain() {
        boolean full = causes.get() >= MAX_CAUSES;
        List<Count> counts = new ArrayList<>();
        for (Map<String, Tally> byResource : tallies) {
            for (Tally tally : List.copyOf(byResource.values())) {
                long calls = tally.count.sumThenReset();
                if (calls > 0) {
                    counts.add(new Count(tally.resource, tally.kind, tally.shadow, calls));
                } else if (full && byResource.remove(tally.resource, tally)) {
                    causes.decrementAndGet();
                }
            }
        }
        counts.sort(Comparator.comparingLong(Count::calls).reversed().thenComparing(Count::resource));
        return counts;
    }

    record Count(String resource, BlockException.Kind kind, boolean shadow, long calls) {}

    /**
     * One refusal.
     *
     * @param resource whose rule refused
     * @param called the first resource of the call: an RPC interface where its method refused, or a gateway's route
     * @param limit which of the system's limits refused, if one did
     */
    record Sample(
            Instant time,
            String resource,
            String called,
            BlockException.Kind kind,
            boolean shadow,
            String origin,
            String entrance,
            @Nullable Rule rule,
            @Nullable String limit) {}

    private static final class Tally {
        final String resource;
        final BlockException.Kind kind;
        final boolean shadow;
        final LongAdder count = new LongAdder();
        final AtomicLong nextSampleNanos = new AtomicLong(Long.MIN_VALUE);

        private final AtomicReferenceArray<Sample> ring = new AtomicReferenceArray<>(SAMPLES);
        private final AtomicInteger kept = new AtomicInteger();

        Tally(String resource, BlockException.Kind kind, boolean shadow) {
            this.resource = resource;
            this.kind = kind;
            this.shadow = shadow;
        }

        void keep(Sample sample) {
            ring.set(Math.floorMod(kept.getAndIncrement(), SAMPLES), sample);
        }

        Stream<Sample> samples() {
            return IntStream.range(0, SAMPLES).mapToObj(ring::get).filter(Objects::nonNull);
        }
    }
}
