package io.sentinel.internal.keys;

/**
 * A count-min sketch (Cormode and Muthukrishnan, 2005) with conservative update (Estan and Varghese, 2002). Not
 * thread-safe.
 *
 * <p><b>Invariant.</b> Each key has six counters, and none of them is below the key's count. A counter that has
 * overflowed stands for any count.
 *
 * <p><b>Error bound.</b> With n keys and m counters, a key's count is overstated with a probability of about
 * (1 - e<sup>-6n/m</sup>)<sup>6</sup>. That is 0.03% when the sketch is {@linkplain #isFull full}, and 1% at twice as
 * many keys.
 */
final class CountMinSketch {
    private static final int HASHES = 6;
    private static final int COUNTERS_PER_KEY = 20;

    private final long[] words;
    private final int bits;
    private final int perWord;
    private final long overflowed;
    private long keys;

    /** Each counter takes {@code bits}, from 1 to 63. */
    CountMinSketch(int words, int bits) {
        this.words = new long[words];
        this.bits = bits;
        this.perWord = Long.SIZE / bits;
        this.overflowed = (1L << bits) - 1;
    }

    int words() {
        return words.length;
    }

    boolean isFull() {
        return keys * COUNTERS_PER_KEY >= (long) words.length * perWord;
    }

    /** {@link Long#MAX_VALUE} if the count is more than the counters can hold. */
    long estimate(long hash) {
        long least = least(hash);
        return least == overflowed ? Long.MAX_VALUE : least;
    }

    void add(long hash, long count) {
        long before = least(hash);
        long after = before + Math.min(count, overflowed - before);
        keys += before == 0 ? 1 : 0;
        for (int i = 0; i < HASHES; i++) {
            long position = position(hash, i);
            words[word(position)] += Math.max(0, after - read(position)) << shift(position);
        }
    }

    private long least(long hash) {
        long least = overflowed;
        for (int i = 0; i < HASHES && least > 0; i++) {
            least = Math.min(least, read(position(hash, i)));
        }
        return least;
    }

    private long read(long position) {
        return (words[word(position)] >>> shift(position)) & overflowed;
    }

    private static long position(long hash, int index) {
        return KeyHash.mix(hash, (index + 1) * KeyHash.GOLDEN);
    }

    /** The high half of a position picks the word, and the low half the counter in it. */
    private int word(long position) {
        return (int) (((position >>> 32) * words.length) >>> 32);
    }

    private int shift(long position) {
        return bits * (int) (((position & 0xFFFFFFFFL) * perWord) >>> 32);
    }
}
