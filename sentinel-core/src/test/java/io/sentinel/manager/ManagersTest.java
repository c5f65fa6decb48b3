package io.sentinel.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.EngineTest;
import io.sentinel.LogCapture;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.property.DynamicSentinelProperty;
import io.sentinel.property.SentinelProperty;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.spi.CircuitBreaker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ManagersTest extends EngineTest {

    private final SentinelProperty<List<FlowRule>> property =
            new DynamicSentinelProperty<>(List.of(FlowRule.rate("shared", 5)));

    @Test
    void anInvalidRuleIsLoggedWithItsReasonAndTheRestLoad() {
        engine.register();
        try (LogCapture log = new LogCapture()) {
            FlowRuleManager.loadRules(List.of(FlowRule.rate("bad", -1), FlowRule.rate("good", 1)));
            assertThat(log.messages()).containsExactly("A flow rule (bad) is skipped: [count is -1; use 0 or more]");
        }
        assertThat(FlowRuleManager.hasConfig("good")).isTrue();
        FlowRuleManager.loadRules(null);
        assertThat(FlowRuleManager.getRules()).isEmpty();
    }

    @Test
    void readingAddingAndLoadingLeavesEachRuleWithItsOwner() {
        engine.register();
        FlowRuleManager.loadRules(List.of(FlowRule.rate("shared", 1), FlowRule.rate("own", 1)));
        FlowRuleManager.register2Property(property);

        List<FlowRule> rules = FlowRuleManager.getRules();
        rules.add(FlowRule.rate("added", 1));
        FlowRuleManager.loadRules(rules);
        property.updateValue(null);

        assertThat(FlowRuleManager.getRules())
                .containsExactlyInAnyOrder(
                        FlowRule.rate("shared", 1), FlowRule.rate("own", 1), FlowRule.rate("added", 1));
    }

    @Test
    void aNewPropertyTakesThePlaceOfTheOld() {
        engine.register();
        FlowRuleManager.register2Property(property);
        List<FlowRule> list = new ArrayList<>(List.of(FlowRule.rate("r", 1)));
        SentinelProperty<List<FlowRule>> next = new DynamicSentinelProperty<>(list);
        FlowRuleManager.register2Property(next);

        property.updateValue(List.of(FlowRule.rate("stale", 1)));
        list.get(0).setCount(2);

        assertThat(next.updateValue(list)).isTrue();
        assertThat(next.updateValue(list)).isFalse();
        assertThat(FlowRuleManager.getRules()).containsExactly(FlowRule.rate("r", 2));
    }

    @Test
    void theFirstEngineAdoptsWhatMainSetUpBeforeIt() {
        List<CircuitBreaker.State> states = new ArrayList<>();
        DefaultCircuitBreakerRuleManager.loadRules(
                List.of(DegradeRule.errorCount("*", 0).setMinRequestAmount(1)));
        DefaultCircuitBreakerRuleManager.addExcludedResource("excluded");
        FlowRuleManager.register2Property(property);
        EventObserverRegistry.getInstance().addStateChangeObserver("test", (from, to, rule, measure) -> states.add(to));

        engine.register();
        property.updateValue(List.of(FlowRule.rate("shared", 2)));
        fail(1, "r");
        fail(2, "excluded");

        assertThat(Sentinel.current()).isSameAs(engine);
        assertThat(passed(9, "shared")).isEqualTo(2);
        assertThat(states).containsExactly(CircuitBreaker.State.OPEN);
        assertThat(EventObserverRegistry.getInstance().removeStateChangeObserver("test"))
                .isTrue();
    }

    @Test
    void theStaticApiFollowsTheScopeAndThenTheLatestOpenEngine() {
        engine.register();
        try (Sentinel later = builder().build().register()) {
            assertThat(Sentinel.current()).isSameAs(later);
            try (Scope unused = engine.openScope()) {
                assertThat(Sentinel.current()).isSameAs(engine);
            }
            assertThat(Sentinel.current()).isSameAs(later);
        }
        assertThat(Sentinel.current()).isSameAs(engine);
    }

    @Test
    void oneResourcesBreakersCanBeReplacedAlone() {
        engine.register();
        DegradeRuleManager.loadRules(List.of(DegradeRule.errorCount("a", 1), DegradeRule.errorCount("b", 1)));
        DegradeRuleManager.setRulesForResource("a", Set.of(DegradeRule.errorCount("a", 2)));
        assertThat(DegradeRuleManager.getRules())
                .containsExactlyInAnyOrder(DegradeRule.errorCount("a", 2), DegradeRule.errorCount("b", 1));
    }

    @Test
    void anObserverThatThrowsDisturbsNeitherTheBreakerNorTheCall() {
        engine.register();
        DegradeRuleManager.loadRules(List.of(DegradeRule.errorCount("r", 0).setMinRequestAmount(1)));
        EventObserverRegistry.getInstance().addStateChangeObserver("broken", (from, to, rule, measure) -> {
            throw new IllegalStateException();
        });
        fail(1, "r");
        assertThat(passed(1, "r")).isZero();
        advance(10_000);
        assertThat(passed(3, "r")).isEqualTo(3);
    }

    @Test
    void gatewayRulesAreFoundByTheirResource() {
        GatewayFlowRule orders = new GatewayFlowRule("orders").setCount(1);
        GatewayRuleManager.loadRules(Set.of(orders, new GatewayFlowRule("stock").setCount(2)));

        assertThat(GatewayRuleManager.getRulesForResource("orders")).containsExactly(orders);
        assertThat(GatewayRuleManager.getRulesForResource("other")).isEmpty();
    }

    @Test
    void aPropertyThatTurnsFaultyLeavesItsLastGoodRulesAndSaysWhy() {
        engine.register();
        FlowRuleManager.register2Property(property);
        property.updateValue(List.of(FlowRule.rate("shared", -1), FlowRule.rate("new", 1)));

        assertThat(FlowRuleManager.getRules()).containsExactly(FlowRule.rate("shared", 5));
        assertThat(engine.rules().sources().get(0).problem()).contains("(shared)", "count is -1; use 0 or more");
        property.updateValue(List.of(FlowRule.rate("shared", 1)));
        assertThat(engine.rules().sources().get(0).problem()).isNull();
    }

    @Test
    void theValidRulesOfAPropertysFirstValueLoad() {
        engine.register();
        FlowRuleManager.register2Property(
                new DynamicSentinelProperty<>(List.of(FlowRule.rate("bad", -1), FlowRule.rate("good", 1))));

        assertThat(FlowRuleManager.getRules()).containsExactly(FlowRule.rate("good", 1));
        assertThat(engine.rules().sources().get(0).problem()).contains("(bad)");
    }
}
