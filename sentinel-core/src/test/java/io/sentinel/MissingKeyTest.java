package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.SentinelGatewayConstants;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Leaving out the header or the origin that a rule counts by is no way round it. */
class MissingKeyTest extends EngineTest {

    private static GatewayParamFlowItem header() {
        return new GatewayParamFlowItem()
                .setParseStrategy(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER)
                .setFieldName("X-Key");
    }

    private static ParamFlowRule param() {
        return new ParamFlowRule("r").setCount(2);
    }

    private static EntryRequest request(String... parts) {
        return EntryRequest.of("r").args("x").parts(FakeRequest.with(parts));
    }

    /** Each makes a limit of 2 with the given {@code whenMissing}. */
    static Stream<Function<String, Rule>> rules() {
        return Stream.of(
                missing -> FlowRule.rate("r", 2).setLimitApp("other").setWhenMissing(missing),
                missing -> param().setParamIdx(0).setLimitApp("other").setWhenMissing(missing),
                missing -> param().setParamItem(header()).setWhenMissing(missing),
                missing -> new GatewayFlowRule("r")
                        .setCount(2)
                        .setParamItem(header())
                        .setWhenMissing(missing));
    }

    @ParameterizedTest
    @MethodSource("rules")
    void aCallerWithoutTheKeyIsCountedByAddressOrAsOneMoreKey(Function<String, Rule> rule) {
        load(rule.apply(null));

        assertThat(passed(9, request("ip=192.0.2.1"))).isEqualTo(2);
        assertThat(passed(9, request("ip=192.0.2.2"))).isEqualTo(2);
        assertThat(passed(9, request())).isEqualTo(2);
        assertThat(passed(9, request("ip=192.0.2.1", "x-key=192.0.2.1").context(Context.of("test", "192.0.2.1"))))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("rules")
    void whenMissingCanSkipOrRefuse(Function<String, Rule> rule) {
        load(rule.apply("skip"));
        assertThat(passed(9, request("ip=192.0.2.1"))).isEqualTo(9);

        load(rule.apply("refuse"));
        assertThat(passed(9, request("ip=192.0.2.1"))).isZero();
        assertThat(passed(9, request("x-key=ann").context(Context.of("test", "shop"))))
                .isEqualTo(2);
    }

    @Test
    void aPatternStillLimitsOnlyWhatMatchesIt() {
        load(param().setParamItem(header().setPattern("free")));

        assertThat(passed(9, request("ip=192.0.2.1"))).isEqualTo(9);
    }

    @Test
    void aCallThatIsNoRequestHasLeftNoHeaderOut() {
        load(param().setParamItem(header()));

        assertThat(passed(9, "r")).isEqualTo(9);
    }
}
