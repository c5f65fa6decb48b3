package io.sentinel.internal.limit;

import io.sentinel.internal.algorithm.Limiter;
import io.sentinel.internal.cluster.Sharing;
import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.CompiledRules;
import io.sentinel.internal.engine.CompiledRules.Compiled;
import io.sentinel.internal.engine.Coverage;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.engine.PermitSource;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.rules.Matches;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.RuleType;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;

/** The flow, hot-parameter and gateway rules. */
public final class LimitRules implements Feature {

    /** Flow rules that name the resource come before those with a regex, and single origins before every caller. */
    private static final Comparator<Compiled<LimitSpec, Limiter>> NARROWEST_FIRST = Comparator.comparing(
            each -> each.spec().coverage(),
            Comparator.comparing(Coverage::regex).thenComparing(Coverage::isForAll));

    private final CompiledRules<LimitSpec, Limiter> gateway;
    private final CompiledRules<LimitSpec, Limiter> parameter;
    private final CompiledRules<LimitSpec, Limiter> flow;
    private final TrafficMeters meters;

    public LimitRules(KeyMemory memory) {
        this(new CompiledRules<>(memory), new CompiledRules<>(memory), new CompiledRules<>(memory), TrafficMeters.NONE);
    }

    private LimitRules(
            CompiledRules<LimitSpec, Limiter> gateway,
            CompiledRules<LimitSpec, Limiter> parameter,
            CompiledRules<LimitSpec, Limiter> flow,
            TrafficMeters meters) {
        this.gateway = gateway;
        this.parameter = parameter;
        this.flow = flow;
        this.meters = meters.with(flow.all().map(each -> each.spec().algorithm()));
    }

    @Override
    public Feature with(RuleSet rules) {
        return new LimitRules(
                gateway.with(rules.all(RuleType.GW_FLOW), LimitSpec::of),
                parameter.with(rules.all(RuleType.PARAM_FLOW), LimitSpec::of),
                flow.with(rules.all(RuleType.FLOW), LimitSpec::of),
                meters);
    }

    @Override
    public void addTo(ChainBuilder chain) {
        addTo(chain, RuleType.GW_FLOW, gateway);
        addTo(chain, RuleType.PARAM_FLOW, parameter);
        addTo(chain, RuleType.FLOW, flow);
        meters.on(chain.resource()).forEach(meter -> chain.add(ChainBuilder.Stage.QUEUE, meter));
    }

    private void addTo(ChainBuilder chain, RuleType<?> type, CompiledRules<LimitSpec, Limiter> compiled) {
        Matches<?> matches = chain.rules().matching(type, chain.resource());
        if (matches.all().isEmpty()) {
            return;
        }
        Set<String> namedOrigins = Coverage.namedOrigins(
                matches.certain().stream().map(rule -> compiled.of(rule).spec().coverage()));
        Stream<Compiled<LimitSpec, Limiter>> rules = matches.all().stream()
                .map(compiled::of)
                .filter(each -> each.spec().algorithm().kind() != Algorithm.Kind.ADAPTIVE_CONCURRENCY);
        (type.equals(RuleType.FLOW) ? rules.sorted(NARROWEST_FIRST) : rules)
                .forEachOrdered(each -> addGuard(chain, each.spec(), limitersOf(each, chain), namedOrigins));
    }

    private ResourceState<Limiter> limitersOf(Compiled<LimitSpec, Limiter> rule, ChainBuilder chain) {
        Algorithm algorithm = rule.spec().algorithm();
        // A rule that gives way to its own resource is a direct one, and only a direct one is exact.
        TrafficMeter measured = chain.resource().equals(algorithm.related()) ? null : meters.readBy(algorithm);
        int coldFactor = chain.services().settings().coldFactor();
        return rule.state()
                .on(
                        chain.resource(),
                        rule.spec().coverage().regex(),
                        rule.spec().perKey(),
                        debt -> {
                            Limiter limiter = algorithm.newLimiter(measured, coldFactor);
                            return debt.isEmpty() ? limiter : limiter.owing(debt);
                        });
    }

    private static void addGuard(
            ChainBuilder chain, LimitSpec spec, ResourceState<Limiter> limiters, Set<String> namedOrigins) {
        ChainBuilder.Stage stage = spec.algorithm().queues() ? ChainBuilder.Stage.QUEUE : ChainBuilder.Stage.LOCAL;
        PermitSource permits = PermitSource.of(limiters, spec.refusals());
        Sharing sharing = spec.sharing();
        if (sharing != null) {
            stage = sharing.stageIn(chain, stage);
            permits = sharing.sourceIn(chain, permits, spec.refusals());
        }
        Parameter counted = spec.parameter();
        chain.add(
                stage,
                counted == null
                        ? new FlowGuard(spec, limiters, permits, namedOrigins)
                        : new ParamGuard(
                                spec,
                                counted,
                                limiters,
                                permits,
                                namedOrigins,
                                chain.services().faults()));
    }

    @Override
    public boolean measures(String resource) {
        return !meters.on(resource).isEmpty();
    }
}
