package io.sentinel.dashboard.fleet;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An application that has reported or has rules.
 *
 * @param ruleVersion counts its saved rule changes
 * @param instances by id, silent ones included
 */
public record App(String name, long ruleVersion, List<AppInstance> instances) {

    public long healthyInstances() {
        return instances.stream().filter(AppInstance::healthy).count();
    }

    public Optional<AppInstance> instance(@Nullable String id) {
        return instances.stream().filter(instance -> instance.id().equals(id)).findFirst();
    }

    public boolean gateway() {
        return instances.stream().anyMatch(AppInstance::gateway);
    }
}
