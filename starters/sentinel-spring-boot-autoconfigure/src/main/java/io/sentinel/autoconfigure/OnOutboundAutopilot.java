package io.sentinel.autoconfigure;

import java.util.stream.Stream;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches if any part of autopilot for outgoing calls is on. It reads the properties and not the engine, whose rule
 * sources may themselves call through the load balancer while it starts.
 */
public final class OnOutboundAutopilot implements Condition {

    public static boolean isOn(Environment environment) {
        boolean all = environment.getProperty(AutopilotProperties.PREFIX + ".enabled", Boolean.class, false);
        return Stream.of("instances", "deadlines", "retries", "back-pressure")
                .anyMatch(part -> environment.getProperty(
                        AutopilotProperties.PREFIX + "." + part + ".enabled", Boolean.class, all));
    }

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return isOn(context.getEnvironment());
    }
}
