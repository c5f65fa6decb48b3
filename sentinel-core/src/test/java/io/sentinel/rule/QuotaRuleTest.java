package io.sentinel.rule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotaRuleTest {

    private static QuotaRule api(String... limits) {
        return QuotaRule.of("api", limits).setPaths(List.of("/api/**"));
    }

    @ParameterizedTest
    @CsvSource({
        "10/s, 10, PT1S",
        "20/10s, 20, PT10S",
        "5 / Min, 5, PT1M",
        "0/2 hours, 0, PT2H",
        "1000/day, 1000, P1D",
        "1/31days, 1, P31D"
    })
    void readsALimit(String text, long count, Duration window) {
        assertThat(QuotaLimit.parse(text)).contains(new QuotaLimit(count, window));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"10", "10/", "10/m", "10/month", "1.5/s", "-1/s", "1/0s", "1/32day", "1/500ms", "10k/day", ""})
    void aTypoInALimitShowsTheAcceptedForm(String text) {
        assertThat(api("1/7s", text).faults())
                .singleElement()
                .asString()
                .contains("limits[1]", "10/s, 20/10s, 5/min", "31 days");
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(api("1/s").setName("my api"), "name", "letters, digits"),
                Arguments.of(api("1/s").setPaths(null), "paths", "or give resources"),
                Arguments.of(api("1/s").setPaths(List.of("api/**")), "paths[0]", "starts with /"),
                Arguments.of(api("1/s").setPaths(List.of("/**/x")), "paths[0]", "only at its end"),
                Arguments.of(api("1/s").setPaths(List.of("/{id")), "paths[0]", "/users/{id}"),
                Arguments.of(api("1/s").setMethods(List.of("PSOT")), "methods[0]", "POST"),
                Arguments.of(api(), "limits", "[10/s, 1000/day]"),
                Arguments.of(api("1/min", "2/60s"), "limits", "a different time"),
                Arguments.of(api("1/min", "unlimited"), "limits", "either unlimited"),
                Arguments.of(api("1/s").setPer("user"), "per", "principal, claim:<name>"),
                Arguments.of(api("1/s").setPer("header"), "per", "header:<name>"),
                Arguments.of(api("1/s").setPer("argument:0"), "per", "a part of the request"),
                Arguments.of(api("1/s").setPer("path:id"), "per", "a variable that is in paths"),
                Arguments.of(api("1/s").setWhenMissing("allow"), "whenMissing", "address, skip, refuse"),
                Arguments.of(api("1/s").addPlan("pro", "2/s"), "planFrom", "claim:plan"),
                Arguments.of(api("1/s").setPlanFrom("claim:plan"), "plans", "pro: [100/s]"),
                Arguments.of(api("1/s").setPlanFrom("origin").addPlan("pro", "2/x"), "plans.pro[0]", "10/s"),
                Arguments.of(api("1/s").setCost("X-Tokens"), "cost", "response-header:<name>"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultNamesItsFieldAndWhatToWrite(QuotaRule rule, String field, String accepted) {
        assertThat(rule.faults())
                .singleElement()
                .asString()
                .startsWith(field + " ")
                .contains(accepted);
    }
}
