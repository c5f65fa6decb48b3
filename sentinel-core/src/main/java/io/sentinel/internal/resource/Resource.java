package io.sentinel.internal.resource;

import io.sentinel.internal.guard.Plan;
import io.sentinel.internal.guard.Policy;
import io.sentinel.internal.stat.ResourceStats;
import org.jspecify.annotations.Nullable;

/** One resource: its current plan, and where its calls are counted. */
public final class Resource {
    private final String name;
    private final ResourceStats stats;

    /** Immutable, and checked against the table's policy at each use, so it needs no ordering of its own. */
    private @Nullable Plan plan;

    Resource(String name, ResourceStats stats) {
        this.name = name;
        this.stats = stats;
    }

    String name() {
        return name;
    }

    public ResourceStats stats() {
        return stats;
    }

    /** The plan under the table's current policy, compiled now if the rules have changed. */
    Plan plan(ResourceTable table) {
        Plan current = plan;
        return current != null && current.follows(table.policy()) ? current : replan(table);
    }

    private synchronized Plan replan(ResourceTable table) {
        Policy policy = table.policy();
        Plan current = plan;
        if (current == null || !current.follows(policy)) {
            current = policy.plan(name);
            plan = current;
        }
        return current;
    }
}
