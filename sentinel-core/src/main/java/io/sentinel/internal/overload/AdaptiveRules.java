package io.sentinel.internal.overload;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.CompiledRules;
import io.sentinel.internal.engine.CompiledRules.Compiled;
import io.sentinel.internal.engine.Coverage;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.internal.engine.Spec;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleType;

/** The flow rules that find their own concurrency limit. */
public final class AdaptiveRules implements Feature {

    private final CompiledRules<AdaptiveSpec, AdaptiveCap> compiled;

    public AdaptiveRules(KeyMemory memory) {
        this(new CompiledRules<>(memory));
    }

    private AdaptiveRules(CompiledRules<AdaptiveSpec, AdaptiveCap> compiled) {
        this.compiled = compiled;
    }

    @Override
    public Feature with(RuleSet rules) {
        return new AdaptiveRules(compiled.with(
                rules.all(RuleType.FLOW).stream().filter(FlowRule::isAdaptive).toList(),
                rule -> new AdaptiveSpec(rule, Coverage.of(rule), Limit.concurrency(rule.getCount()))));
    }

    @Override
    public void addTo(ChainBuilder chain) {
        if (compiled.isEmpty()) {
            return;
        }
        for (FlowRule rule :
                chain.rules().matching(RuleType.FLOW, chain.resource()).all()) {
            if (rule.isAdaptive()) {
                Compiled<AdaptiveSpec, AdaptiveCap> each = compiled.of(rule);
                ResourceState<AdaptiveCap> caps = each.state()
                        .on(chain.resource(), each.spec().coverage().regex(), false, debt -> new AdaptiveCap());
                chain.add(ChainBuilder.Stage.LOCAL, new AdaptiveRuleGuard(each.spec(), caps));
            }
        }
    }

    /** The bean is only for showing it and for refusals. */
    record AdaptiveSpec(FlowRule rule, Coverage coverage, Limit ceiling) implements Spec {

        @Override
        public Object identity() {
            return coverage;
        }
    }
}
