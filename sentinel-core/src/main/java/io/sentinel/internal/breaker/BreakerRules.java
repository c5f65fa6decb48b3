package io.sentinel.internal.breaker;

import io.sentinel.internal.engine.ChainBuilder;
import io.sentinel.internal.engine.CompiledRules;
import io.sentinel.internal.engine.CompiledRules.Compiled;
import io.sentinel.internal.engine.Coverage;
import io.sentinel.internal.engine.Feature;
import io.sentinel.internal.engine.ResourceState;
import io.sentinel.internal.keys.KeyMemory;
import io.sentinel.internal.rules.Matches;
import io.sentinel.internal.rules.RuleSet;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.SentinelListener;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The degrade rules. */
public final class BreakerRules implements Feature {

    private final CompiledRules<BreakerSpec, Breaker> compiled;

    public BreakerRules(KeyMemory memory) {
        this(new CompiledRules<>(memory));
    }

    private BreakerRules(CompiledRules<BreakerSpec, Breaker> compiled) {
        this.compiled = compiled;
    }

    @Override
    public Feature with(RuleSet rules) {
        return new BreakerRules(compiled.with(rules.all(RuleType.DEGRADE), BreakerSpec::of));
    }

    /** A resource gets the default breakers too, unless it is excluded or one of its own is for all callers. */
    @Override
    public void addTo(ChainBuilder chain) {
        if (compiled.isEmpty()) {
            return;
        }
        String resource = chain.resource();
        Matches<DegradeRule> own = chain.rules().matching(RuleType.DEGRADE, resource);
        boolean excluded = resource.equals(DegradeRule.ANY_RESOURCE)
                || chain.rules().defaultBreakerExclusions().contains(resource)
                || coverages(own.certain()).anyMatch(Coverage::isForAll);
        List<DegradeRule> defaults =
                excluded ? List.of() : chain.rules().naming(RuleType.DEGRADE, DegradeRule.ANY_RESOURCE);
        Set<String> namedOrigins = Coverage.namedOrigins(Stream.concat(coverages(own.certain()), coverages(defaults)));
        Stream.concat(own.all().stream(), defaults.stream())
                .forEach(rule -> addGuard(chain, compiled.of(rule), namedOrigins));
    }

    private Stream<Coverage> coverages(List<DegradeRule> rules) {
        return rules.stream().map(rule -> compiled.of(rule).spec().coverage());
    }

    private static void addGuard(ChainBuilder chain, Compiled<BreakerSpec, Breaker> rule, Set<String> namedOrigins) {
        BreakerSpec spec = rule.spec();
        Coverage coverage = spec.coverage();
        SentinelListener listener = chain.services().listeners();
        ResourceState<Breaker> breakers = rule.state()
                .on(
                        chain.resource(),
                        coverage.regex() || coverage.resource().equals(DegradeRule.ANY_RESOURCE),
                        coverage.isForEachOther(),
                        debt -> new Breaker(spec, debt, listener));
        chain.add(ChainBuilder.Stage.LOCAL, new BreakerGuard(spec, breakers, namedOrigins));
    }
}
