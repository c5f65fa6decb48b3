package io.sentinel.envoy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.RateLimit.Unit;
import io.sentinel.rule.InvalidRulesException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DomainReaderTest {

    private static final String CLEAN =
            "domain: shop\ndescriptors:\n  - key: id\n    value: 007\n    rate_limit:\n      unit: minute\n      requests_per_unit: 1000\n";

    private static List<Limit> limits(String text) {
        return DomainReader.read(Map.of("limits.yaml", text))
                .get("shop")
                .limits()
                .toList();
    }

    static Stream<String> asPeopleSaveIt() {
        return Stream.of(
                CLEAN,
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                "---\n# Limits\n"
                        + CLEAN.replace("minute", "MINUTE ")
                                .replace("1000", "\"1000\"")
                                .replace("007", "'007'") + "---\n",
                CLEAN.replace("1000", "1_000").replace("    rate_limit", "    shadow_mode:\n    rate_limit"),
                "base: &base {unit: minute}\n"
                        + CLEAN.replace("unit: minute", "<<: *base").replace("1000", "1000.0"));
    }

    @ParameterizedTest
    @MethodSource("asPeopleSaveIt")
    void aFileReadsTheSameHoweverItWasSaved(String text) {
        assertThat(limits(text))
                .containsExactly(new Limit("shop/id=007", 1000, Unit.MINUTE, false, false, "", Set.of()));
    }

    @Test
    void allFaultsAreListedWithTheirLines() {
        assertThatThrownBy(() -> limits(CLEAN.replace("minute", "week").replace("1000", "-5")
                        + "  - key: id\n    value: 007\n    shadow: true\n  - resources: []\n    count: 1\n"))
                .hasMessage("""
                        limits.yaml, line 6: unit is "week"; use second, minute, hour or day
                        limits.yaml, line 7: requests_per_unit is "-5"; use a number from 0 to 4294967295
                        limits.yaml, line 10: shadow is not a field here; use one of key, value, rate_limit, shadow_mode, descriptors, detailed_metric, value_to_metric
                        limits.yaml, line 8: shop/id=007 is given twice; keep one
                        limits.yaml, line 11: resources is missing; use a list of 1 to 20 keys with their values""");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|is empty",
                "{domain: shop, descriptors: [{key: k, rate_limit: {unlimited: true, name: a, replaces: [{name: a}]}}]}|a replaces itself",
                "domain: shop|descriptors is missing",
                "domain: [|line 1: expected",
                "{domain: shop, descriptors: &a [{key: k, descriptors: *a}]}|more than 20 levels",
                "{domain: shop, descriptors: [{resources: [{key: k, value: v}]}]}|count is missing"
            })
    void aFileThatCannotBeUsedSaysWhy(String text, String reason) {
        assertThatThrownBy(() -> limits(text))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContaining(reason);
    }
}
