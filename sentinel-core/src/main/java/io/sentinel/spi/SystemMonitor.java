package io.sentinel.spi;

/**
 * Measures the machine, off the callers' threads. It is read once a second while a system rule needs it, and every 10 ms
 * while overload protection sees a crowd of calls that it has not measured yet.
 */
public interface SystemMonitor {

    /** From 0 to 1; negative if unknown. */
    double cpuUsage();

    /**
     * How many of this process's threads could run now but have no core; 0 if unknown. Overload protection reads this
     * and not the usage, which a compiler or another program can use up while the calls need none of it.
     */
    default int threadsWaitingForCpu() {
        return 0;
    }

    /** The one-minute load average; negative if unknown. */
    double loadAverage();
}
