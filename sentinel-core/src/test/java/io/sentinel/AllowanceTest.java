package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.metric.RuleUse;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class AllowanceTest extends EngineTest {

    private Optional<Allowance> after(EntryRequest request) {
        return engine.asyncEntry(request).allowance();
    }

    @Test
    void aHotParameterRuleCanBeTheTightest() {
        load(
                FlowRule.rate("r", 100),
                ParamFlowRule.rate("r", 5, Duration.ofMinutes(1)).perArgument(0));
        after(EntryRequest.of("r").args("a"));
        advance(20_000);

        assertThat(after(EntryRequest.of("r").args("a"))).contains(new Allowance(3, Duration.ofSeconds(40)));
    }

    @Test
    void aWarmUpGivesWhatIsLeftOfItsPresentRate() {
        load(FlowRule.rate("r", 50), FlowRule.rate("r", 90).warmingUp(Duration.ofSeconds(10)));

        assertThat(after(EntryRequest.of("r"))).contains(new Allowance(29, Duration.ofSeconds(1)));
    }

    @Test
    void aFurtherResourceCanBeTheTightest() {
        load(FlowRule.rate("service", 100), FlowRule.rate("method", 3));

        assertThat(after(EntryRequest.of("service").and(EntryRequest.of("method"))))
                .contains(new Allowance(2, Duration.ofSeconds(1)));
    }

    @Test
    void ofTwoThatAreEquallyTightItIsTheOneThatLastsLonger() {
        load(FlowRule.rate("r", 1, Duration.ofDays(1)), FlowRule.rate("r", 1));

        assertThat(after(EntryRequest.of("r"))).contains(new Allowance(0, Duration.ofDays(1)));
    }

    @Test
    void aCallThatMayOverdrawIsChargedWholeIfAnythingIsLeft() {
        load(
                FlowRule.rate("r", 1000),
                ParamFlowRule.rate("k", 1000, Duration.ofSeconds(1)).perArgument(0));

        assertThat(passed(9, EntryRequest.of("r").count(400).mayOverdraw())).isEqualTo(3);
        assertThat(passed(9, EntryRequest.of("k").args("a").count(400).mayOverdraw()))
                .isEqualTo(3);
        assertThat(engine.ruleUse("r")).containsExactly(new RuleUse.Permits(FlowRule.rate("r", 1000), 1200));
    }

    @Test
    void theNextReturnIsThatOfTheOldestPermitAlsoWhenACallCameALittleEarly() {
        load(FlowRule.rate("r", 1));
        hold("r").exit();
        advance(995);

        assertThat(hold("r").allowance().orElseThrow().nextReturn()).isEqualTo(Duration.ofMillis(5));
    }
}
