package io.sentinel.spring.scheduling;

import io.sentinel.block.BlockException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;

/** A scheduled task whose refused runs end quietly. The refusals are counted where they are made. */
final class SkippingTask implements SchedulingAwareRunnable {

    private static final System.Logger LOG = System.getLogger(ScheduledRunGuard.class.getName());

    private final Runnable task;
    private volatile boolean skippedBefore;

    SkippingTask(Runnable task) {
        this.task = task;
    }

    @Override
    public void run() {
        try {
            task.run();
        } catch (RuntimeException thrown) {
            if (!BlockException.isBlockException(thrown)) {
                throw thrown;
            }
            String reason =
                    BlockException.find(thrown).map(Throwable::getMessage).orElse("Blocked by Sentinel");
            if (skippedBefore) {
                LOG.log(System.Logger.Level.DEBUG, () -> "Skipped a run of " + task + ". " + reason);
            } else {
                skippedBefore = true;
                LOG.log(
                        System.Logger.Level.INFO,
                        "Skipped a run of " + task + ". " + reason + ". Further skips are logged at debug level.");
            }
        }
    }

    /** The name of the scheduler that {@code @Scheduled} asks for. */
    @Override
    public @Nullable String getQualifier() {
        return task instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
    }

    @Override
    public boolean isLongLived() {
        return task instanceof SchedulingAwareRunnable aware && aware.isLongLived();
    }

    @Override
    public String toString() {
        return task.toString();
    }
}
