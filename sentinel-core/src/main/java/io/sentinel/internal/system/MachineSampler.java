package io.sentinel.internal.system;

import io.sentinel.internal.EngineClock;
import io.sentinel.internal.Services;
import java.util.OptionalDouble;

/** Holds CPU usage and load against their thresholds once a second in the background, but only while there is one. */
final class MachineSampler {

    private static final double UNKNOWN = -1;

    private final Services services;
    private final CpuThrottle throttle = new CpuThrottle();
    private volatile boolean loadTooHigh;
    private OptionalDouble highestCpu = OptionalDouble.empty();
    private OptionalDouble highestLoad = OptionalDouble.empty();
    private boolean scheduled;

    MachineSampler(Services services) {
        this.services = services;
    }

    CpuThrottle throttle() {
        return throttle;
    }

    boolean isLoadTooHigh() {
        return loadTooHigh;
    }

    synchronized void watch(OptionalDouble cpu, OptionalDouble load) {
        highestCpu = cpu;
        highestLoad = load;
        if (!scheduled) {
            scheduleIfWanted();
        }
    }

    private void scheduleIfWanted() {
        scheduled = highestCpu.isPresent() || highestLoad.isPresent();
        if (scheduled) {
            services.callBackAfter(EngineClock.SECOND, this::sample);
        }
    }

    private void sample(boolean due) {
        double cpu = UNKNOWN;
        double load = UNKNOWN;
        try {
            if (due) {
                cpu = services.monitor().cpuUsage();
                load = services.monitor().loadAverage();
            }
        } catch (Throwable fault) {
            services.faults().report(services.monitor(), fault);
        }
        synchronized (this) {
            // A stale reading would go on refusing calls, so the last sample before stopping is always unknown.
            loadTooHigh = load > highestLoad.orElse(Double.MAX_VALUE);
            throttle.adjust(
                    highestCpu.isPresent() ? cpu : UNKNOWN,
                    highestCpu.orElse(1),
                    services.clock().now());
            scheduled = false;
            if (due) {
                scheduleIfWanted();
            }
        }
    }
}
