package io.sentinel.internal.engine;

import io.sentinel.internal.stat.ResourceStats;
import org.jspecify.annotations.Nullable;

/** One resource: its guards, and where its calls are counted. */
public final class Resource {

    private final String name;
    private final ResourceStats stats;

    /** The policy that the chain was built from. It is written after the chain, and read before it. */
    private volatile @Nullable Policy policy;

    private @Nullable GuardChain chain;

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

    /** The guards under this policy, which are built now if it has changed. */
    @SuppressWarnings("ReferenceEquality") // Each reload makes a new policy.
    GuardChain chain(Policy current) {
        GuardChain built = policy == current ? chain : null;
        return built != null ? built : rebuild(current);
    }

    private synchronized GuardChain rebuild(Policy current) {
        if (chain == null || !current.equals(policy)) {
            chain = current.chainOf(name, stats);
            policy = current;
        }
        return chain;
    }
}
