package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gives each request its place in the order of shedding within its priority. All of a user's requests fall into the
 * same of 64 groups, so overload costs a few users their whole session and not everyone a part of theirs. The groups
 * are dealt anew each hour, so it is not always the same few. It is thread-safe.
 */
final class Ranks {

    private static final long HOUR = 3600 * SECOND;

    /** The bits that order the requests within a group, so that one very busy user can be shed in part. */
    private static final int WITHIN_GROUP = RequestState.RANKS / 64 - 1;

    /** The step and the mixing constants of SplitMix64. */
    private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

    private static final long MIX_1 = 0xbf58476d1ce4e5b9L;
    private static final long MIX_2 = 0x94d049bb133111ebL;

    private final AtomicLong state;

    /** The seed comes from the injected clock, so a run in virtual time repeats exactly. */
    Ranks(long seed) {
        this.state = new AtomicLong(mix(seed));
    }

    int of(@Nullable String user, long now) {
        if (user == null) {
            return random();
        }
        int group = (int) mix(user.hashCode() + now / HOUR * GOLDEN_GAMMA) & (RequestState.RANKS - 1) & ~WITHIN_GROUP;
        return group | (random() & WITHIN_GROUP);
    }

    int random() {
        return (int) nextLong() & (RequestState.RANKS - 1);
    }

    long nextLong() {
        return mix(state.addAndGet(GOLDEN_GAMMA));
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * MIX_1;
        mixed = (mixed ^ (mixed >>> 27)) * MIX_2;
        return mixed ^ (mixed >>> 31);
    }
}
