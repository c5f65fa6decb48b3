package io.sentinel.internal.keys;

import java.security.SecureRandom;
import java.util.UUID;

/**
 * Turns a key into 64 bits, which stand for it from then on. A key of any length thus takes the same room, and no API
 * key stays on the heap.
 *
 * <p>The hash folds 128-bit products of the key and a random secret, so a caller cannot work out a key that shares
 * another's counter. By chance, a new key meets one of a million others about once in 10<sup>13</sup> times.
 */
final class KeyHash {
    private static final long SECRET = new SecureRandom().nextLong();

    /** The golden ratio in 64 bits, whose multiples are spread evenly. */
    static final long GOLDEN = 0x9E3779B97F4A7C15L;

    /** The low bits of a text's hash are its hash code, which a caller can choose. The others are secret. */
    static final int PLAIN_BITS = 22;

    // Equal numbers of different types are different keys, as they are by equals.
    private static final long LONG = -1;
    private static final long INTEGER = -2;
    private static final long ID = -3;
    private static final long OTHER = -4;
    private static final long ADDRESS = -5;

    private KeyHash() {}

    /** Whether the hash covers all that {@code equals} compares. Any other key has to be kept and compared. */
    static boolean covers(Object key) {
        return key instanceof String
                || key instanceof Long
                || key instanceof Integer
                || key instanceof UUID
                || key instanceof AddressKey
                || (key instanceof OriginKey pair && covers(pair.value()));
    }

    static long of(Object key, long seed) {
        if (key instanceof String text) {
            return ofText(text, seed);
        }
        if (key instanceof Long number) {
            return mix(mix(seed, number), LONG);
        }
        if (key instanceof Integer number) {
            return mix(mix(seed, number), INTEGER);
        }
        if (key instanceof UUID id) {
            return mix(mix(mix(seed, id.getMostSignificantBits()), id.getLeastSignificantBits()), ID);
        }
        if (key instanceof AddressKey missing) {
            return ofText(missing.address(), mix(seed, ADDRESS));
        }
        if (key instanceof OriginKey pair) {
            return of(pair.value(), ofText(pair.origin(), seed));
        }
        return mix(mix(seed, hashCodeOf(key)), OTHER);
    }

    /** Keys whose own code fails share one counter. They must not escape the rule. */
    private static int hashCodeOf(Object key) {
        try {
            return key.hashCode();
        } catch (Throwable fault) {
            return 0;
        }
    }

    static boolean same(Object key, Object other) {
        try {
            return key.equals(other);
        } catch (Throwable fault) {
            return true;
        }
    }

    private static long ofText(String text, long seed) {
        int length = text.length();
        long hash = seed + length;
        int at = 0;
        for (; at + 4 <= length; at += 4) {
            hash = mix(
                    hash,
                    text.charAt(at)
                            | ((long) text.charAt(at + 1) << 16)
                            | ((long) text.charAt(at + 2) << 32)
                            | ((long) text.charAt(at + 3) << 48));
        }
        long rest = 0;
        for (; at < length; at++) {
            rest = (rest << 16) | text.charAt(at);
        }
        // Texts that differ only at their end get buckets near each other, which spares cache misses.
        long plain = text.hashCode() + seed;
        return (mix(hash, rest) << PLAIN_BITS) | (plain & ((1L << PLAIN_BITS) - 1));
    }

    static long mix(long hash, long word) {
        long left = word ^ SECRET;
        long right = hash ^ GOLDEN;
        return (left * right) ^ Math.multiplyHigh(left, right);
    }
}
