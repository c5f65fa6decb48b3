package io.sentinel.internal.limit;

import io.sentinel.internal.algorithm.ConcurrencyCap;
import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.algorithm.SlidingWindow;
import io.sentinel.internal.engine.ChainGuard;
import io.sentinel.internal.keys.Usage;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Measures one resource for the rules of others that give way to it. It exists only while such a rule does. */
final class TrafficMeter implements ChainGuard, Permit {

    private static final int FOLLOWER_BYTES = 32;

    private final Limit unlimited;
    private final Limiter counter;
    private final LongAdder passed = new LongAdder();
    private volatile boolean entered;

    /** Measures the permits of the last {@code intervalNanos}, or the calls in flight if that is 0. */
    TrafficMeter(long intervalNanos) {
        this.unlimited = Limit.rate(Double.MAX_VALUE, intervalNanos);
        this.counter = intervalNanos == 0 ? new ConcurrencyCap() : new SlidingWindow();
    }

    @Override
    public Permit reserve(Call call) {
        if (!entered) {
            entered = true;
        }
        counter.charge(unlimited, call.count(), call.nanos());
        passed.add(call.count());
        return this;
    }

    @Override
    public @Nullable ChainGuard after(Call outbound) {
        return null;
    }

    @Override
    public void cancel(Call call) {
        counter.cancel(call);
        passed.add(-call.count());
    }

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        counter.complete(call, outcome, endNanos);
    }

    /** The running total of permits. */
    long passed() {
        return passed.sum();
    }

    /** A limiter that takes nothing, and refuses while the measured resource leaves no room under the limit. */
    Limiter follower() {
        return new Limiter() {
            @Override
            public long reserve(Limit limit, int permits, long now) {
                return entered && used(now) + permits > limit.capacity() ? REFUSED : 0;
            }

            @Override
            public long used(long now) {
                return counter.used(now);
            }

            @Override
            public void refund(int permits, long takenAt) {}

            @Override
            public Usage usage(long now) {
                return Usage.IDLE;
            }

            @Override
            public int bytes() {
                return FOLLOWER_BYTES;
            }
        };
    }
}
