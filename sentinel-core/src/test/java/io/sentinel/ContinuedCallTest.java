package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.AuthorityException;
import io.sentinel.block.FlowException;
import io.sentinel.block.ParamFlowException;
import io.sentinel.block.SystemBlockException;
import io.sentinel.metric.Counts;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.SystemRule;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A call that an application makes to itself, as it arrives. */
class ContinuedCallTest extends EngineTest {

    private static EntryRequest arrivalOf(Entry outbound) {
        return from("self", "find").type(EntryType.IN).continuing(outbound);
    }

    @Test
    void itIsChargedAndCountedOnce() {
        load(
                FlowRule.concurrency("find", 1),
                FlowRule.rate("find", 1),
                ParamFlowRule.rate("find", 1, Duration.ofSeconds(1)).perArgument(0));
        AsyncEntry outbound = engine.asyncEntry(EntryRequest.of("find").args("a"));

        assertThat(refusal(arrivalOf(outbound).args("a"))).isNull();

        outbound.exit();
        assertThat(engine.statistics().resource("find").lastMinute()).isEqualTo(new Counts(1, 0, 1, 0, 0, 1, 0));
    }

    @Test
    void aBreakersProbeArrives() {
        load(DegradeRule.errorCount("find", 0).setMinRequestAmount(1));
        fail(1, "find");
        advance(10_000);

        assertThat(refusal(arrivalOf(hold("find")))).isNull();
    }

    @Test
    void itMeetsTheRulesThatOnlyAServerCanApply() {
        load(AuthorityRule.deny("find", "self"));
        assertThat(refusal(arrivalOf(hold("find")))).isInstanceOf(AuthorityException.class);

        load(SystemRule.rate(0));
        assertThat(refusal(arrivalOf(hold("find")))).isInstanceOf(SystemBlockException.class);

        load(FlowRule.rate("find", 0).setLimitApp("self"));
        assertThat(refusal(arrivalOf(hold("find")))).isInstanceOf(FlowException.class);

        load(ParamFlowRule.rate("find", 0, Duration.ofSeconds(1)).per(GatewayParamFlowItem.header("X-Tenant")));
        assertThat(refusal(arrivalOf(hold("find")).parts((part, name) -> "acme")))
                .isInstanceOf(ParamFlowException.class);
        assertThat(engine.statistics().resource("find").lastMinute().refused()).isEqualTo(4);
    }

    @Test
    void anEntryOfAnotherResourceOrEngineHasPaidForNothing() {
        load(FlowRule.rate("find", 0));

        assertThat(refusal(arrivalOf(hold("other")))).isInstanceOf(FlowException.class);
        try (Sentinel other = builder().build()) {
            assertThat(refusal(arrivalOf(other.asyncEntry(EntryRequest.of("find")))))
                    .isInstanceOf(FlowException.class);
        }
    }
}
