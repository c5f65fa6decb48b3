package io.sentinel.internal.algorithm;

import io.sentinel.internal.keys.Debt;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Allowance;
import io.sentinel.spi.Call;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lowers another limiter's rate while the resource is cold.
 *
 * <p>A store of tokens stands for coldness. With count c, period T and cold factor f, the rate is c while the store is
 * below {@code W = T * c / (f - 1)}, and falls to c / f as it rises to {@code M = W + 2 * T * c / (1 + f)}. Once a
 * step, which is normally a second, the store gains c if traffic was light and loses one token for each call that
 * passed. It starts full.
 *
 * <p>A count below f would pass less than one call a step when cold, and so never drain the store. Such a rule gets a
 * longer step, in which its cold rate is exactly one call.
 *
 * <p>Weighted calls can use up the rate and still pass fewer permits than it allows. So a step in which one was held
 * back is never light. A call that is heavier than the present rate passes if the full rate has room for it, and
 * nothing else passes until the present rate has paid for it.
 *
 * <p><b>Example.</b> With c = 100, T = 10 and f = 3, W is 500 and M is 1000. Under saturation the rate climbs from 33
 * to 100 in about ten seconds.
 */
public final class WarmUp extends Limiter {

    private static final int BYTES = 256;

    private final Limiter limiter;
    private final long periodNanos;
    private final int coldFactor;
    private final LongAdder ownPasses = new LongAdder();
    private final @Nullable LongSupplier passes;
    private volatile @Nullable Step step;

    /** The end of the time in which the rate is known to have been used up. */
    private volatile long saturatedUntil;

    // The latest call that was heavier than the rate. Written under the lock.
    private long heavyArrival;
    private volatile long heavyPaidAt;

    /** {@code passes} is the running total of the traffic that warms the resource; null for what this admits. */
    public WarmUp(Limiter limiter, long periodNanos, int coldFactor, @Nullable LongSupplier passes) {
        this.limiter = limiter;
        this.periodNanos = periodNanos;
        this.coldFactor = coldFactor;
        this.passes = passes;
    }

    @Override
    public long reserve(Limit limit, int permits, long now) {
        Limit present = limitAt(limit, now);
        boolean queues = limit.maxWaitNanos() > 0;
        if (!queues && (permits > limit.capacity() || limit.capacity() == 0)) {
            return REFUSED;
        }
        boolean heavy = permits > present.capacity();
        long answer = !queues && (heavy || now < heavyPaidAt)
                ? reserveAroundHeavy(limit, present, permits, now)
                : limiter.reserve(present, permits, now);
        if (answer < 0) {
            if (permits > 1) {
                saturate(now + 1);
            }
            return answer;
        }
        ownPasses.add(permits);
        if (heavy || (permits > 1 && answer > 0)) {
            saturate(now + answer + present.nanosFor(permits));
        }
        return answer;
    }

    private synchronized long reserveAroundHeavy(Limit full, Limit present, int permits, long now) {
        if (now < heavyPaidAt) {
            return refusedFor(heavyPaidAt - now);
        }
        if (permits <= present.capacity()) {
            return limiter.reserve(present, permits, now);
        }
        long answer = limiter.used(now) < present.capacity() ? limiter.reserve(full, permits, now) : REFUSED;
        if (answer >= 0) {
            heavyArrival = now;
            heavyPaidAt = now + present.nanosFor(permits) - SlidingWindow.TOLERANCE_NANOS;
        }
        return answer;
    }

    /** Only the step matters, so most refusals of an overload write nothing. A lost update costs one step. */
    private void saturate(long until) {
        Step current = step;
        if (current != null && until > saturatedUntil && (until > current.end() || saturatedUntil <= current.start())) {
            saturatedUntil = until;
        }
    }

    @Override
    long overdraw(Limit limit, int permits, long now) {
        long answer = reserve(limit, 1, now);
        if (answer >= 0) {
            charge(limit, permits - 1, now);
        }
        return answer;
    }

    @Override
    public void charge(Limit limit, int permits, long now) {
        limiter.charge(limitAt(limit, now), permits, now);
        ownPasses.add(permits);
    }

    @Override
    public void refund(int permits, long takenAt) {
        limiter.refund(permits, takenAt);
        ownPasses.add(-permits);
        if (permits > 1) {
            forgetHeavy(takenAt);
        }
    }

    private synchronized void forgetHeavy(long takenAt) {
        if (takenAt == heavyArrival) {
            heavyPaidAt = 0;
        }
    }

    @Override
    public Optional<Allowance> allowance(Call call) {
        long unpaid = heavyPaidAt - call.nanos();
        return unpaid > 0 ? Optional.of(new Allowance(0, Duration.ofNanos(unpaid))) : limiter.allowance(call);
    }

    @Override
    public Limiter owing(Debt debt) {
        return new WarmUp(limiter.owing(debt), periodNanos, coldFactor, passes);
    }

    @Override
    public long used(long now) {
        return limiter.used(now);
    }

    /** A key that is evicted comes back cold, which is the safe side. */
    @Override
    public Usage usage(long now) {
        Usage usage = limiter.usage(now);
        Step latest = step;
        return usage.isIdle() && latest != null && now - latest.end() < 2 * periodNanos ? Usage.LEARNED : usage;
    }

    @Override
    public int bytes() {
        return BYTES + limiter.bytes();
    }

    private Limit limitAt(Limit full, long now) {
        Step current = step;
        if (current != null && current.covers(full, now)) {
            return current.limit();
        }
        return full.count() == 0 ? full : nextStep(full, now).limit();
    }

    private synchronized Step nextStep(Limit full, long now) {
        Step previous = step;
        if (previous != null && previous.covers(full, now)) {
            return previous;
        }
        boolean stretched = full.count() < coldFactor;
        long length = stretched ? full.nanosFor(coldFactor) : full.intervalNanos();
        double count = stretched ? coldFactor : full.count();
        double periodTokens = count * periodNanos / length;
        double warm = Math.floor(periodTokens / (coldFactor - 1));
        double cold = warm + Math.max(1, Math.floor(2 * periodTokens / (1 + coldFactor)));

        // A new threshold scales the store and its traffic alike, so the resource is as warm as it was.
        double scale = previous == null ? 1 : cold / previous.cold();
        double tokens = previous == null ? cold : previous.tokens() * scale;
        long end = now - now % length + length;
        long passed = passes == null ? ownPasses.sum() : passes.getAsLong();
        if (previous != null && now < previous.end()) {
            // Only the threshold has changed, and the step goes on.
            end = previous.end();
            passed = previous.passedBefore();
        } else if (previous != null) {
            long steps = 1 + (now - previous.end()) / length;
            double sincePrevious = (passed - previous.passedBefore()) * scale;
            if (tokens >= warm && saturatedUntil > previous.start()) {
                long saturatedSteps = Math.min(steps, 1 + (saturatedUntil - 1 - previous.start()) / length);
                tokens = Math.min(cold, Math.max(0, tokens - sincePrevious) + (steps - saturatedSteps) * count);
            } else {
                double inLastStep = steps == 1 ? sincePrevious : 0;
                if (tokens < warm || inLastStep < Math.floor(Math.floor(count) / coldFactor)) {
                    tokens = Math.min(cold, Math.floor(tokens + steps * count));
                }
                tokens = Math.max(0, tokens - inLastStep);
            }
        }
        double slowdown = 1 + (coldFactor - 1) * (tokens - warm) / (cold - warm);
        Step next = new Step(
                full,
                slowdown <= 1 ? full : slowed(full, slowdown, stretched),
                end - length,
                end,
                tokens,
                cold,
                passed);
        step = next;
        return next;
    }

    private static Limit slowed(Limit full, double slowdown, boolean stretched) {
        double rate = full.count() / slowdown;
        // A queue spaces calls at any rate. A window takes whole calls, unless that would leave none.
        boolean fractional = stretched || full.maxWaitNanos() > 0;
        return Limit.rate(fractional ? rate : Math.floor(Math.nextUp(rate)), full.intervalNanos())
                .waitingUpTo(full.maxWaitNanos());
    }

    private record Step(Limit full, Limit limit, long start, long end, double tokens, double cold, long passedBefore) {

        boolean covers(Limit asked, long now) {
            return now < end && full.equals(asked);
        }
    }
}
