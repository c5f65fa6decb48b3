package io.sentinel.redis.cluster;

import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import io.sentinel.spi.Permit;
import io.sentinel.spi.PermitStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a window or a bucket.
 *
 * <p><b>Error bound.</b> Redis books a batch when it grants it, and the calls use it up to 200 ms later. So any one
 * interval can see the limit plus what was held unused as it began, at most 4% of it, and the long run sees the limit.
 * What is unused after that time goes back. A call that is admitted without Redis becomes a debt, which is paid before
 * any further call is served, and none is admitted that way beyond what Redis last said was left.
 */
final class RateCounter extends Counter {

    private static final long BATCH_LIFE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final SpentKeys spent;
    private final @Nullable Supplier<Census> census;
    private final Deque<Batch> batches = new ArrayDeque<>(2);
    private final Debts debts = new Debts(this);

    /** Pairs of a ticket and a number of permits, for the next command. */
    private final List<Long> returning = new ArrayList<>(0);

    private @Nullable Usage usage;

    /** The most that Redis is to carry over into later windows; 0 until a cost has been charged. */
    private long mostOwed;

    /** @param census gives that of the rule, or is null if the rule has only this key */
    RateCounter(
            Link link, String key, Size size, long deadlineNanos, SpentKeys spent, @Nullable Supplier<Census> census) {
        super(link, key, size, deadlineNanos);
        this.spent = spent;
        this.census = census;
        this.usage = spent.find(Key.numberOf(key));
    }

    @Override
    int cost(Call call) {
        return call.count();
    }

    @Override
    int need(Call call) {
        return call.mayOverdraw() ? Math.min(1, call.count()) : call.count();
    }

    @Override
    PermitStore.@Nullable Granted take(Call call, boolean answered, long now) {
        expire(now);
        int permits = call.count();
        for (Batch batch : batches) {
            if (batch.left >= Math.max(1, permits)) {
                batch.left -= permits;
                return batch.granted;
            }
        }
        return permits == 0 && answered ? reading(now) : null;
    }

    /** A call without weight is never refused. It is how a caller learns what is left. */
    private PermitStore.Granted reading(long now) {
        Usage known = usage;
        return new PermitStore.Granted(known == null ? Permit.FREE : new Reading(allowanceBy(known, now)));
    }

    private Allowance allowanceBy(Usage known, long now) {
        return new Allowance(
                Math.max(0, size.capacity() - known.permits() - debts.total()),
                Duration.ofNanos(Math.max(0, known.holdsUntil() - now)));
    }

    @Override
    PermitStore.Answer decideAlone(Call call, long now) {
        Usage known = usage;
        Allowance left = known != null && known.holds(now) ? allowanceBy(known, now) : null;
        if (call.count() == 0) {
            return new PermitStore.Granted(left == null ? Permit.FREE : new Reading(left));
        }
        if (left != null && left.remaining() < need(call)) {
            return new PermitStore.Denied(left.nextReturn());
        }
        Permit debt = debts.add(call.count(), size, now);
        return new PermitStore.Granted(
                left == null
                        ? debt
                        : new Owed(
                                debt, new Allowance(Math.max(0, left.remaining() - call.count()), left.nextReturn())));
    }

    /**
     * Charges the cost of a call that has run, as a debt that Redis is told at once. Call it without the lock. Returns
     * false if the counter has been retired.
     */
    boolean charge(Size current, long permits, long carried) {
        long now = System.nanoTime();
        synchronized (this) {
            if (!use(current, now)) {
                return false;
            }
            mostOwed = carried;
            debts.add(Math.min(permits, size.capacity() + carried), size, now);
        }
        exchange(now);
        return true;
    }

    /** Drops all that this instance knows and holds, as the key is being deleted. Call it without the lock. */
    synchronized void forget() {
        batches.clear();
        returning.clear();
        debts.clear();
        usage = null;
        forgetRefusal();
    }

    private void expire(long now) {
        if (!debts.isEmpty()) {
            debts.expire(size, now);
            batches.forEach(batch -> batch.left = debts.payWith(batch.left));
        }
        while (!batches.isEmpty()
                && (batches.element().left == 0 || now - batches.element().grantedAt > BATCH_LIFE_NANOS)) {
            giveBack(batches.remove());
        }
    }

    private void giveBack(Batch batch) {
        if (batch.left > 0) {
            returning.addAll(List.of(batch.ticket, batch.left));
            batch.left = 0;
        }
    }

    @Override
    long spare(long now) {
        expire(now);
        long spare = 0;
        for (Batch batch : batches) {
            spare += batch.left;
        }
        return spare;
    }

    @Override
    boolean hasNews(long now) {
        return !returning.isEmpty() || (!debts.isEmpty() && mayPay(now));
    }

    /** The debts of a rule with many keys are paced. A rule with one key must not wait behind them. */
    private boolean mayPay(long now) {
        return !link.isSilent(deadlineNanos, now) && (census == null || !link.isBusy());
    }

    @Override
    boolean holdsNothing() {
        expire(System.nanoTime());
        return batches.isEmpty() && returning.isEmpty() && debts.isEmpty();
    }

    /** With more than a share left, the share is the tighter bound anyway. */
    @Override
    void onRetiring(long now) {
        Usage known = usage;
        if (known != null
                && known.holds(now)
                && (size.capacity() - known.permits()
                                < (double) size.capacity() / link.fleet().size()
                        || spent.find(Key.numberOf(key)) != null)) {
            spent.keep(Key.numberOf(key), known);
        }
    }

    @Override
    Command command(long least, long smallest, long most, long now) {
        // A heavy call takes from one batch, so leftovers that are too small for it go back and come again as one.
        while (smallest > 1 && !batches.isEmpty()) {
            giveBack(batches.remove());
        }
        return new Request(least, smallest, most, now);
    }

    /** One call of {@code window.lua} or {@code bucket.lua}. {@code rate.lua} describes its arguments and result. */
    private final class Request implements Command {

        private final Size asked = size;
        private final @Nullable Census keys = census == null ? null : census.get();
        private final boolean mayCreate;
        private final List<Long> args;

        Request(long least, long smallest, long most, long now) {
            mayCreate = keys == null || keys.reserve(now);
            args = new ArrayList<>(List.of(
                    asked.capacity(),
                    asked.windowMicros(),
                    Math.max(asked.count(), mostOwed),
                    least,
                    smallest,
                    most,
                    mayCreate ? 1L : 0L));
            args.addAll(debts.send(now));
            args.addAll(returning);
            returning.clear();
        }

        @Override
        public Script script() {
            return asked.script();
        }

        @Override
        public List<?> args() {
            return args;
        }

        @Override
        public Booking book(@Nullable List<Long> result, long now) {
            boolean ran = result != null && result.get(0) >= 0;
            if (keys != null && result != null && ran) {
                keys.moved(result.get(5), result.get(6), asked);
            }
            if (keys != null && mayCreate) {
                keys.release();
            }
            if (result != null && ran) {
                return bookAnswer(result, now);
            }
            if (result != null && keys != null && keys.confirmFull(now)) {
                // There is no key to charge, and keeping the debt would only move the flood into this JVM.
                debts.settled();
                backOff(now);
            } else {
                debts.unsettled();
            }
            return Booked.NOTHING;
        }

        private Booking bookAnswer(List<Long> result, long now) {
            debts.settled();
            Usage current = new Usage(result.get(3), now + TimeUnit.MICROSECONDS.toNanos(result.get(4)));
            usage = current;
            if (result.get(0) == 0) {
                return new Shortfall(TimeUnit.MICROSECONDS.toNanos(result.get(2)), true);
            }
            batches.add(new Batch(result.get(0), result.get(1), allowanceBy(current, now)));
            return Booked.GRANT;
        }

        @Override
        public void afterwards(long now) {
            if (keys != null) {
                keys.exchange(now);
            }
        }
    }

    private record Reading(Allowance left) implements Permit {

        @Override
        public Optional<Allowance> allowance(Call call) {
            return Optional.of(left);
        }
    }

    /** A debt, with what is left by Redis's last word, which can be less than what is left of the share. */
    private record Owed(Permit debt, Allowance left) implements Permit {

        @Override
        public Optional<Allowance> allowance(Call call) {
            return Optional.of(left);
        }

        @Override
        public void cancel(Call call) {
            debt.cancel(call);
        }
    }

    private final class Batch implements Permit {

        final long ticket;
        final Allowance elsewhere;
        final long grantedAt = System.nanoTime();
        final PermitStore.Granted granted = new PermitStore.Granted(this);
        long left;

        Batch(long permits, long ticket, Allowance elsewhere) {
            this.left = permits;
            this.ticket = ticket;
            this.elsewhere = elsewhere;
        }

        @Override
        public Optional<Allowance> allowance(Call call) {
            synchronized (RateCounter.this) {
                return Optional.of(new Allowance(elsewhere.remaining() + left, elsewhere.nextReturn()));
            }
        }

        @Override
        public void cancel(Call call) {
            synchronized (RateCounter.this) {
                left += call.count();
                if (call.mayOverdraw()) {
                    // These permits may lie beyond the limit, so no other call may have them.
                    left = debts.payWith(left);
                    giveBack(this);
                } else if (!batches.contains(this)) {
                    batches.addFirst(this);
                }
            }
            // A long call can cost less than it took at first, and upkeep no longer visits its counter by then.
            if (isRetired()) {
                exchange(System.nanoTime());
            }
        }
    }
}
