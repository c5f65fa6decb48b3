package io.sentinel.spring.scheduling;

import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/**
 * Skips a {@code @Scheduled} run that ends in a refusal, which the scheduler would log as an error each time. Other
 * exceptions reach the scheduler's error handler as before. Declare it as the last {@code SchedulingConfigurer} bean.
 */
public final class ScheduledRunGuard implements SchedulingConfigurer {

    private final BeanFactory beans;

    public ScheduledRunGuard(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        TaskScheduler scheduler = registrar.getScheduler();
        if (scheduler == null || !allAreSpringsOwn(scheduler)) {
            return;
        }
        registrar.setTaskScheduler(new SkippingScheduler(scheduler));
    }

    /** Another scheduler, or advice on one, may find a task's method by the task's class, for example to take a lock. */
    private boolean allAreSpringsOwn(TaskScheduler scheduler) {
        return Stream.concat(Stream.of(scheduler), beans.getBeanProvider(TaskScheduler.class).stream())
                .map(Object::getClass)
                .allMatch(type -> type.getName().startsWith("org.springframework.scheduling.")
                        && !type.getName().contains("$$"));
    }
}
