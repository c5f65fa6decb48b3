package io.sentinel.internal.keys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The usage of evicted keys, kept in sketches until it has run out. Thread-safe.
 *
 * <p>A sketch cannot forget one key, so usage is sorted into generations by when it runs out, and a generation is dropped
 * whole. That time is rounded up by at most a quarter of the limit's window. Limits of very different sizes or windows
 * have generations of their own, so a flood of keys under one does not make another refuse.
 *
 * <p>A generation starts small and adds larger sketches as it fills, until it holds twice what it leaves free. After
 * that its largest sketch takes the further keys, and overstates more of them.
 */
final class EvictedUsage {
    private static final int GENERATIONS_PER_WINDOW = 4;
    private static final long SHORTEST_STEP_NANOS = 1 << 24;
    private static final int FIRST_SKETCHES_IN_BUDGET = 256;
    private static final int GROWTH = 4;
    private static final int FEWEST_WORDS = 16;
    private static final int MOST_WORDS = 1 << 28;

    private final long budgetWords;
    private final List<Generation> generations = new ArrayList<>();
    private long usedWords;

    EvictedUsage(long budgetBytes) {
        this.budgetWords = budgetBytes / Long.BYTES;
    }

    /** Returns a bit for the kind of generation that took the usage. Pass the union of those to {@link #debtOf}. */
    synchronized long add(long hash, Usage usage, long now) {
        dropExpired(now);
        long step = Math.max(SHORTEST_STEP_NANOS, Long.highestOneBit(usage.windowNanos() / GENERATIONS_PER_WINDOW));
        long until = (usage.untilNanos() + step - 1) / step * step;
        // A counter holds the capacity and one more, which marks an overflow.
        int bits = Long.SIZE - Long.numberOfLeadingZeros(usage.capacity() + 1);
        Generation generation = generationOf(bits, step, until);
        sketchFor(hash, generation).add(hash, usage.permits());
        return generation.kind();
    }

    synchronized Debt debtOf(long hash, long kinds, long now) {
        dropExpired(now);
        Debt debt = Debt.NONE;
        for (Generation generation : generations) {
            if ((generation.kind() & kinds) != 0) {
                for (CountMinSketch sketch : generation.sketches()) {
                    long permits = sketch.estimate(hash);
                    debt = permits == 0 ? debt : debt.plus(permits, generation.until());
                }
            }
        }
        return debt;
    }

    synchronized long bytes() {
        return usedWords * Long.BYTES;
    }

    private void dropExpired(long now) {
        for (int i = generations.size() - 1; i >= 0; i--) {
            if (generations.get(i).until() <= now) {
                usedWords -= generations.remove(i).words();
            }
        }
    }

    private Generation generationOf(int bits, long step, long until) {
        for (Generation generation : generations) {
            if (generation.until() == until && generation.bits() == bits && generation.step() == step) {
                return generation;
            }
        }
        Generation added = new Generation(bits, step, until, new ArrayList<>());
        generations.add(added);
        grow(added, Math.max(FEWEST_WORDS, Math.min(firstWords(), room(added))));
        return added;
    }

    /** A key that is evicted again goes where it already is, and so takes no further room. */
    private CountMinSketch sketchFor(long hash, Generation generation) {
        List<CountMinSketch> sketches = generation.sketches();
        for (CountMinSketch sketch : sketches) {
            if (sketch.estimate(hash) > 0) {
                return sketch;
            }
        }
        CountMinSketch newest = sketches.get(sketches.size() - 1);
        if (!newest.isFull()) {
            return newest;
        }
        long room = room(generation);
        return room >= firstWords()
                ? grow(generation, Math.min(room, Math.max(firstWords(), GROWTH * generation.words())))
                : Collections.max(sketches, Comparator.comparingInt(CountMinSketch::words));
    }

    private long firstWords() {
        return Math.max(FEWEST_WORDS, budgetWords / FIRST_SKETCHES_IN_BUDGET);
    }

    /** What the generation can add before it holds twice what is left for the others. */
    private long room(Generation generation) {
        return (2 * (budgetWords - usedWords) - generation.words()) / 3;
    }

    private CountMinSketch grow(Generation generation, long words) {
        CountMinSketch sketch = new CountMinSketch((int) Math.min(MOST_WORDS, words), generation.bits());
        generation.sketches().add(sketch);
        usedWords += sketch.words();
        return sketch;
    }

    private record Generation(int bits, long step, long until, List<CountMinSketch> sketches) {

        /** Two kinds that share a bit only make a lookup read more sketches. */
        long kind() {
            return 1L << ((bits * 11 + Long.numberOfTrailingZeros(step)) % Long.SIZE);
        }

        long words() {
            long words = 0;
            for (CountMinSketch sketch : sketches) {
                words += sketch.words();
            }
            return words;
        }
    }
}
