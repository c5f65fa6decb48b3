package io.sentinel.redis.cluster;

import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The places of a concurrency limit. The instance holds them under a lease that it renews, so those of an instance
 * that is killed come back by themselves.
 *
 * <p><b>Invariant.</b> While Redis answers, it counts at least as many places for this instance as it has calls in
 * flight: a place is used only after it was granted, and stops being used before it is given up. Without Redis, a call
 * gets a further place only within this instance's share, and only if the others were not known to hold it. Such places
 * are stated with the next command.
 */
final class PlaceCounter extends Counter implements Permit {

    private static final long LEASE_MILLIS = 5000;
    private static final long LEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(LEASE_MILLIS);
    private static final long RENEW_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Any call that ends anywhere ends a refusal, so one is remembered just long enough to spare Redis a flood. */
    private static final Shortfall FULL = new Shortfall(TimeUnit.MILLISECONDS.toNanos(5), false);

    private static final PermitStore.Answer DENIED = new PermitStore.Denied(Duration.ZERO);

    private final PermitStore.Granted granted = new PermitStore.Granted(this);
    private long held;
    private long inUse;

    /** What the other instances held at the latest reply. */
    private long others;

    /** When the command of that reply was sent, which is the earliest that the lease can have begun. */
    private long confirmedAt = System.nanoTime();

    /** Whether Redis may count other places for this instance than {@code held}, because a command failed. */
    private boolean inDoubt;

    PlaceCounter(Link link, String key, Size size, long deadlineNanos) {
        super(link, key, size, deadlineNanos);
    }

    @Override
    int cost(Call call) {
        return 1;
    }

    @Override
    int need(Call call) {
        return 1;
    }

    @Override
    PermitStore.@Nullable Granted take(Call call, boolean answered, long now) {
        if (inUse >= Math.min(held, size.capacity()) || !isLeased(now)) {
            return null;
        }
        inUse++;
        return granted;
    }

    private boolean isLeased(long now) {
        return now - confirmedAt < LEASE_NANOS;
    }

    /** What the others held is trusted for one lease. After that their calls may have ended, and each has its share. */
    @Override
    PermitStore.Answer decideAlone(Call call, long now) {
        long noticed = link.fleet().placesNoticed(Key.numberOf(key), now - LEASE_NANOS) - held;
        long elsewhere = Math.max(noticed, isLeased(now) ? others : 0);
        if (inUse >= Math.min(share(), size.capacity() - elsewhere)) {
            return DENIED;
        }
        inUse++;
        return granted;
    }

    private long share() {
        return Math.max(1, size.capacity() / link.fleet().size());
    }

    /** Tells the others if their shares, on top of what this instance holds, would exceed the limit. */
    synchronized void addNoticeTo(Map<Long, Long> notices) {
        if (held > share()) {
            notices.put(Key.numberOf(key), held + others);
        }
    }

    @Override
    long spare(long now) {
        return Math.max(0, held - inUse);
    }

    @Override
    boolean hasNews(long now) {
        return inDoubt || inUse > held || spare(now) > 2 * batch(now) || (held > 0 && now - confirmedAt > RENEW_NANOS);
    }

    @Override
    boolean holdsNothing() {
        return inUse == 0 && (held == 0 || !isLeased(System.nanoTime()));
    }

    @Override
    Command command(long least, long smallest, long most, long sentAt) {
        held = isLeased(sentAt) ? Math.max(inUse, Math.min(held, inUse + batch(sentAt))) : inUse;
        List<?> args = List.of(link.fleet().instance, held, most, size.capacity(), LEASE_MILLIS);
        return new Command() {
            @Override
            public Script script() {
                return Script.PLACES;
            }

            @Override
            public List<?> args() {
                return args;
            }

            @Override
            public Booking book(@Nullable List<Long> result, long now) {
                inDoubt = result == null;
                if (result == null) {
                    return Booked.NOTHING;
                }
                held += result.get(0);
                others = result.get(1) - held;
                confirmedAt = sentAt;
                return result.get(0) == 0 ? FULL : Booked.GRANT;
            }
        };
    }

    @Override
    public void cancel(Call call) {
        synchronized (this) {
            inUse--;
            forgetRefusal();
        }
        exchange(System.nanoTime());
    }

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        cancel(call);
    }
}
