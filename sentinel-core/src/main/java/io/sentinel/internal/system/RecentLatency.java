package io.sentinel.internal.system;

import io.sentinel.internal.EngineClock;
import io.sentinel.spi.Call;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.Permit;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;

/** The inbound calls that ended in this half second and the one before, for the latency threshold. */
final class RecentLatency implements Permit {

    private static final long BUCKET_NANOS = 500 * EngineClock.MILLISECOND;

    private final AtomicReference<Window> window = new AtomicReference<>(new Window(0, new Bucket(), new Bucket()));

    @Override
    public void complete(Call call, Outcome outcome, long endNanos) {
        if (outcome != Outcome.IGNORED) {
            Bucket bucket = at(endNanos).current();
            long micros = (endNanos - call.nanos()) / 1000;
            bucket.calls().increment();
            bucket.micros().add(micros);
        }
    }

    /** 0 if no call ended, so a latency threshold that refuses everything lets calls in again within a second. */
    double averageMillis(long now) {
        Window recent = at(now);
        long calls = recent.current().calls().sum() + recent.previous().calls().sum();
        return calls == 0
                ? 0
                : (recent.current().micros().sum() + recent.previous().micros().sum()) / 1000.0 / calls;
    }

    private Window at(long now) {
        Window latest = Objects.requireNonNull(window.get());
        if (now < latest.end()) {
            return latest;
        }
        Bucket previous = now < latest.end() + BUCKET_NANOS ? latest.current() : new Bucket();
        window.compareAndSet(latest, new Window(now - now % BUCKET_NANOS + BUCKET_NANOS, new Bucket(), previous));
        return at(now);
    }

    private record Window(long end, Bucket current, Bucket previous) {}

    private record Bucket(LongAdder calls, LongAdder micros) {

        Bucket() {
            this(new LongAdder(), new LongAdder());
        }
    }
}
