package io.sentinel;

import io.sentinel.internal.Services;
import io.sentinel.internal.authority.AuthorityRules;
import io.sentinel.internal.breaker.BreakerRules;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.limit.LimitRules;
import io.sentinel.internal.overload.AdaptiveLimit;
import io.sentinel.internal.overload.AdaptiveRules;
import io.sentinel.internal.quota.QuotaRules;
import io.sentinel.internal.system.SystemRules;
import java.util.List;

/** Where the engine's features are registered. They know nothing of each other, and only meet here. */
final class Features {

    private Features() {}

    /** New features without rules, in the order in which their local guards are asked. */
    static List<Feature> create(Services services) {
        KeyMemory memory = services.keyMemory();
        return List.of(
                new AuthorityRules(),
                new SystemRules(services, loadTooHigh -> {
                    AdaptiveLimit limit =
                            AdaptiveLimit.ofService(services.settings().maxResources(), loadTooHigh);
                    return () -> limit.inboundGuard("load");
                }),
                new QuotaRules(memory),
                new LimitRules(memory),
                new AdaptiveRules(memory),
                new BreakerRules(memory));
    }
}
