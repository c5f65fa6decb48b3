package io.sentinel.internal;

import io.sentinel.spi.SystemMonitor;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/** The machine as the JDK reports it, which inside a container means the container's share. */
public final class JdkSystemMonitor implements SystemMonitor {

    /** The larger of the machine's and this process's usage. */
    @Override
    public double cpuUsage() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.OperatingSystemMXBean os
                ? Math.max(os.getCpuLoad(), os.getProcessCpuLoad())
                : -1;
    }

    /** A thread that waits for a socket is runnable too, but in native code. No stack is read, so nothing is paused. */
    @Override
    public int threadsWaitingForCpu() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long runnable = Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(each -> each != null && each.getThreadState() == Thread.State.RUNNABLE && !each.isInNative())
                .count();
        return (int) Math.max(0, runnable - Runtime.getRuntime().availableProcessors());
    }

    @Override
    public double loadAverage() {
        return ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    }
}
