package io.sentinel.internal.keys;

/**
 * What a key's state must be remembered by. It may overstate the permits and their time, and never understates them.
 *
 * @param permits how many are out
 * @param capacity how many the limit lets be out
 * @param untilNanos when the last of them has come back
 * @param windowNanos the limit's interval, a part of which a sketch may add to that time
 */
public record Usage(long permits, long capacity, long untilNanos, long windowNanos) {

    /** New state would behave the same. */
    public static final Usage IDLE = new Usage(0, 1, 0, 0);

    /** No permit is out, but the state has learned something. It is dropped only if its memory is needed. */
    public static final Usage LEARNED = new Usage(0, 1, Long.MAX_VALUE, 0);

    /** Calls are in flight or waiting, so the state must stay. There are only as many of these as such calls. */
    public static final Usage IN_USE = new Usage(1, 1, Long.MAX_VALUE, 0);

    /** For state that admits nothing until a certain time. */
    public static Usage blockedUntil(long untilNanos, long now) {
        return untilNanos > now ? new Usage(1, 1, untilNanos, untilNanos - now) : IDLE;
    }

    public boolean isIdle() {
        return equals(IDLE);
    }

    boolean isInUse() {
        return equals(IN_USE);
    }
}
