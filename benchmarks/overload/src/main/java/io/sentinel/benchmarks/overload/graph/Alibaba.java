package io.sentinel.benchmarks.overload.graph;

import com.alibaba.csp.sentinel.AsyncEntry;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import io.sentinel.outbound.AttemptResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Alibaba Sentinel's released jar. All replicas share its static state, so each has resources of its own. It has no
 * retries, so those of the tuned settings stand for Spring Cloud LoadBalancer's.
 */
@SuppressWarnings({"StaticAssignmentOfThrowable", "StaticAssignmentInConstructor"}) // The peer's state is global too.
final class Alibaba implements Peer {

    private static final IOException FAILURE = new IOException("The call failed");
    private static final List<FlowRule> LIMITS = new ArrayList<>();
    private static final List<DegradeRule> BREAKERS = new ArrayList<>();
    private static boolean loaded;

    private final String address;
    private final Tuning tuning;
    private final Set<AsyncEntry> open = new HashSet<>();

    Alibaba(Replica replica, Tuning tuning) {
        this.address = replica.address;
        this.tuning = tuning;
        if (AlibabaClock.follow(replica.graph.time)) {
            LIMITS.clear();
            BREAKERS.clear();
            DegradeRuleManager.loadRules(List.of());
        }
        limit(address, tuning.callsPerWorker() * replica.workers);
        List<String> dependencies = Route.USUAL.stream()
                .flatMap(route -> route.callsOf(replica.service).stream())
                .distinct()
                .map(service -> address + service.resource)
                .toList();
        for (String dependency : dependencies) {
            limit(dependency, tuning.bulkhead());
            if (tuning.breaker()) {
                BREAKERS.add(new DegradeRule(dependency)
                        .setGrade(RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO)
                        .setCount(0.5)
                        .setMinRequestAmount(Tuning.FEWEST_CALLS)
                        .setTimeWindow(1));
            }
        }
        loaded = false;
    }

    private static void limit(String resource, int calls) {
        if (calls > 0) {
            LIMITS.add(new FlowRule(resource)
                    .setGrade(RuleConstant.FLOW_GRADE_THREAD)
                    .setCount(calls));
        }
    }

    private static void loadRules() {
        if (!loaded) {
            loaded = true;
            FlowRuleManager.loadRules(List.copyOf(LIMITS));
            DegradeRuleManager.loadRules(List.copyOf(BREAKERS));
        }
    }

    @Override
    public @Nullable Consumer<Boolean> admit() {
        loadRules();
        return enter(address);
    }

    @Override
    public @Nullable Consumer<Boolean> call(Service service) {
        return enter(address + service.resource);
    }

    private @Nullable Consumer<Boolean> enter(String resource) {
        try {
            AsyncEntry entry = SphU.asyncEntry(resource);
            open.add(entry);
            return succeeded -> {
                entry.setError(succeeded ? null : FAILURE);
                entry.exit();
                open.remove(entry);
            };
        } catch (BlockException refused) {
            return null;
        }
    }

    @Override
    public ToLongFunction<AttemptResult> retries() {
        AtomicInteger attempts = new AtomicInteger();
        return result -> tuning.retries() && attempts.incrementAndGet() < Tuning.ATTEMPTS ? 0 : Protection.Call.NO;
    }

    /** What is still in flight would otherwise count against the next run's limits. */
    @Override
    public void close() {
        open.forEach(AsyncEntry::exit);
    }
}
