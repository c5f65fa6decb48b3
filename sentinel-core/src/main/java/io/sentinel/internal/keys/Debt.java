package io.sentinel.internal.keys;

import org.jspecify.annotations.Nullable;

/** The permits that a key took before it was evicted, as the sketch remembers them. Immutable. */
public final class Debt {
    public static final Debt NONE = new Debt(0, 0, null);

    private final long permits;
    private final long untilNanos;
    private final @Nullable Debt more;

    private Debt(long permits, long untilNanos, @Nullable Debt more) {
        this.permits = permits;
        this.untilNanos = untilNanos;
        this.more = more;
    }

    Debt plus(long morePermits, long until) {
        return new Debt(morePermits, until, isEmpty() ? null : this);
    }

    public boolean isEmpty() {
        return permits == 0;
    }

    /** The permits that are still out, up to {@code atMost}. */
    public long at(long now, long atMost) {
        long owed = 0;
        for (Debt part = this; part != null; part = part.more) {
            owed += now < part.untilNanos ? Math.min(part.permits, atMost - owed) : 0;
        }
        return owed;
    }

    /** When some of them next come back; {@link Long#MAX_VALUE} if none is out. */
    public long nextReturn(long now) {
        long next = Long.MAX_VALUE;
        for (Debt part = this; part != null; part = part.more) {
            next = now < part.untilNanos ? Math.min(next, part.untilNanos) : next;
        }
        return next;
    }

    /** When all of them are back. */
    public long lastReturn() {
        long last = 0;
        for (Debt part = this; part != null; part = part.more) {
            last = Math.max(last, part.untilNanos);
        }
        return last;
    }
}
