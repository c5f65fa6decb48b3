package io.sentinel.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.internal.EngineClock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The promises of a rate limit, over random traffic. Each try is driven by one seed. */
class SlidingWindowTest {

    private static final long MS = EngineClock.MILLISECOND;
    private static final long START = 1_900_000_000 * EngineClock.SECOND;
    private static final long[] INTERVALS = {1000 * MS, 1000 * MS, 60_000 * MS, 86_400_000 * MS};

    private static Limit anyLimit(Random random, int maxCount) {
        return Limit.rate(
                1 + random.nextInt(1 + random.nextInt(maxCount)), INTERVALS[random.nextInt(INTERVALS.length)]);
    }

    /** Bursts, steady stretches near the limit's pace, and idle gaps. */
    private static long gap(Random random, Limit limit) {
        int kind = random.nextInt(1000);
        if (kind < 2) {
            return random.nextLong(2 * limit.windowNanos());
        }
        return kind < 400 ? 0 : random.nextLong(2 * limit.nanosFor(1));
    }

    @Property(seed = "1")
    void upToACapacityOf128ItAgreesWithALogOfEveryPermit(@ForAll long seed) {
        Random random = new Random(seed);
        SlidingWindow window = new SlidingWindow();
        Limit limit = anyLimit(random, 128);
        List<Long> booked = new ArrayList<>();
        long now = START;
        for (int i = 0; i < 2000; i++) {
            now += gap(random, limit);
            if (random.nextInt(300) == 0) {
                limit = Limit.rate(1 + random.nextInt(128), limit.intervalNanos());
            }
            int permits = random.nextInt(8) == 0 ? 1 + random.nextInt(5) : 1;
            long index = booked.size() + permits - 1 - limit.capacity();
            boolean fits = permits <= limit.capacity();
            long due = fits && index >= 0 ? booked.get((int) index) + limit.windowNanos() : now;
            boolean expected = fits && due - now <= 10 * MS;

            assertThat(window.reserve(limit, permits, now) == 0)
                    .as("call %d", i)
                    .isEqualTo(expected);
            if (expected) {
                long latest = booked.isEmpty() ? 0 : booked.get(booked.size() - 1);
                booked.addAll(Collections.nCopies(permits, Math.max(latest, Math.max(now, due))));
            }
        }
    }

    @Property(seed = "2")
    void noStretch10MsShorterThanTheIntervalHoldsMoreThanTheCount(@ForAll long seed) {
        Random random = new Random(seed);
        SlidingWindow window = new SlidingWindow();
        Limit limit = anyLimit(random, 2000);
        List<Long> used = new ArrayList<>();
        Deque<long[]> undecided = new ArrayDeque<>();
        long now = START;
        for (int i = 0; i < 10_000; i++) {
            now += gap(random, limit) / 2;
            int permits = random.nextInt(8) == 0 ? 1 + random.nextInt(5) : 1;
            if (window.reserve(limit, permits, now) == 0) {
                undecided.add(new long[] {now, permits});
            }
            while (undecided.size() > random.nextInt(4)) {
                long[] call = undecided.remove();
                if (random.nextInt(5) == 0) {
                    window.refund((int) call[1], call[0]);
                } else {
                    used.addAll(Collections.nCopies((int) call[1], call[0]));
                }
            }
        }
        int count = (int) limit.capacity();
        long shortest = IntStream.range(count, used.size())
                .mapToLong(i -> used.get(i) - used.get(i - count))
                .min()
                .orElse(Long.MAX_VALUE);
        assertThat(shortest).isGreaterThanOrEqualTo(limit.windowNanos() - 10 * MS);
    }

    @Property(seed = "5", tries = 10)
    void leasesNeitherOvershootNorRefuseEarly(@ForAll long seed) {
        Random random = new Random(seed);
        SlidingWindow window = new SlidingWindow();
        int count = 10_000 + random.nextInt(90_000);
        Limit limit = Limit.rate(count, 1000 * MS);
        long[] used = new long[400_000];
        int passed = 0;
        int oldest = 0;
        for (long now = START;
                passed < used.length;
                now += random.nextInt(50_000) == 0 ? 300 * MS : random.nextInt(15_000)) {
            // A permit may be a hundredth of the window late, which the tolerance may push back by as much again.
            while (oldest < passed && used[oldest] < now - 1021 * MS) {
                oldest++;
            }
            if (window.reserve(limit, 1, now) == 0) {
                used[passed++] = now;
            } else if (passed - oldest < count) {
                throw new AssertionError("Refused with " + (passed - oldest) + " of " + count + " out");
            }
        }
        assertThat(IntStream.range(count, passed)
                        .mapToLong(i -> used[i] - used[i - count])
                        .min()
                        .orElseThrow())
                .isGreaterThanOrEqualTo(990 * MS);
    }

    @Property(seed = "3")
    void aPunctualCallerIsNeverRefused(@ForAll long seed) {
        Random random = new Random(seed);
        SlidingWindow window = new SlidingWindow();
        Limit limit = anyLimit(random, 3000);
        // The worst jitter is late for one whole interval and early for the next.
        boolean worst = random.nextBoolean();
        long jitter = 5 * MS - 1000;
        long[] arrivals = LongStream.range(0, 6 * limit.capacity())
                .map(k -> START
                        + limit.nanosFor(k)
                        + (worst
                                ? (k / limit.capacity() % 2 == 0 ? jitter : -jitter)
                                : random.nextLong(-jitter, jitter)))
                .sorted()
                .toArray();
        assertThat(LongStream.of(arrivals)
                        .filter(now -> window.reserve(limit, 1, now) != 0)
                        .count())
                .isZero();
    }

    @Property(seed = "4", tries = 50)
    void overloadGets98To100PercentOfTheCount(@ForAll long seed) {
        Random random = new Random(seed);
        SlidingWindow window = new SlidingWindow();
        Limit limit = anyLimit(random, 1000);
        long step = Math.min(limit.nanosFor(1) / 2, limit.windowNanos() / 500);
        long passed = 0;
        for (long now = START; now < START + 100 * limit.windowNanos() - 10 * MS; now += random.nextLong(step)) {
            passed += window.reserve(limit, 1, now) == 0 ? 1 : 0;
        }
        assertThat(passed).isBetween(98 * limit.capacity(), 100 * limit.capacity());
    }
}
