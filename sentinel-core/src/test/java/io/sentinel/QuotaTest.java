package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.QuotaAllowance;
import io.sentinel.block.QuotaException;
import io.sentinel.metric.QuotaUsage;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.QuotaRule;
import io.sentinel.spi.RequestParts;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who a quota counts, on which plan, and over what. */
class QuotaTest extends EngineTest {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration DAY = Duration.ofDays(1);

    private static QuotaRule api(String... limits) {
        return QuotaRule.of("api", limits).setResources(List.of("a", "b")).setPer("header:X-Key");
    }

    private static EntryRequest call(String... parts) {
        return EntryRequest.of("a").parts(FakeRequest.with(parts));
    }

    private EntryRequest onPath(int quota, RequestParts parts) {
        return engine.quotas().onPaths().get(quota).request(parts);
    }

    @Test
    void allLimitsMustAdmitAndARefusedCallSpendsNothing() {
        load(api("2/s", "5/day"));
        EntryRequest ann = call("x-key=ann");

        assertThat(passed(10, ann)).isEqualTo(2);
        advance(1000);
        assertThat(passed(10, ann)).isEqualTo(2);
        advance(1000);
        assertThat(passed(10, ann)).isEqualTo(1);
        assertThat(passed(10, call("x-key=bob"))).isEqualTo(2);
        time.advance(DAY);
        assertThat(passed(10, ann)).isEqualTo(2);
    }

    @Test
    void aWindowCanLast31Days() {
        load(api("1/31day"));
        assertThat(passed(2, call("x-key=ann"))).isOne();
        time.advance(Duration.ofDays(31).minusSeconds(1));
        assertThat(passed(2, call("x-key=ann"))).isZero();
        advance(1000);
        assertThat(passed(2, call("x-key=ann"))).isOne();
    }

    @Test
    void pathsAndResourcesHaveOneCount() {
        load(api("3/min").setPer(null).setPaths(List.of("/api/**")));

        assertThat(passed(1, "a") + passed(1, "b") + passed(5, onPath(0, FakeRequest.with())))
                .isEqualTo(3);
        assertThat(passed(1, "a")).isZero();
        assertThat(passed(5, "c")).isEqualTo(5);
        assertThat(engine.rules().mention("b")).isTrue();
    }

    @Test
    void aRequestThatIsCoveredInSeveralWaysCountsOnce() {
        load(api("9/min").setPaths(List.of("/api/**")));
        RequestParts ann = FakeRequest.with("x-key=ann");
        AsyncEntry path = engine.asyncEntry(onPath(0, ann));
        path.exit();

        try (Entry route = engine.entry(
                EntryRequest.of("a").parts(ann).and(EntryRequest.of("b")).within(path))) {
            engine.entry("b").exit();
            assertThat(route.quotas()).extracting(QuotaAllowance::remaining).containsExactly(8L);
        }
    }

    @Test
    void aNestedCallReadsTheRequestAroundItOnlyWhileThatIsOpen() {
        load(api("1/min"));
        AsyncEntry route = engine.asyncEntry(EntryRequest.of("/route").parts(FakeRequest.with("x-key=ann")));
        EntryRequest nested = EntryRequest.of("a").context(route.getAsyncContext());

        assertThat(passed(2, nested)).isOne();
        assertThat(passed(1, call("x-key=ann"))).isZero();
        route.exit();
        assertThat(passed(2, nested)).isOne();
        assertThat(passed(1, "a")).as("the count of those without a key").isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "client-ip, ip",
        "principal, principal",
        "claim:sub, claim.sub",
        "header:X-Key, x-key",
        "query:key, query.key",
        "cookie:key, cookie.key",
        "path:id, path.id",
        "bean:tenants, principal"
    })
    void eachCallerHasItsOwnCount(String per, String part) {
        engine.extensions().addQuotaResolver("tenants", call -> call.request().principal());
        load(api("1/min").setPer(per).setWhenMissing("refuse"));

        assertThat(passed(3, call(part + "=ann"))).isOne();
        assertThat(passed(3, call(part + "=bob"))).isOne();
    }

    @Test
    void countsByOriginOrArgument() {
        load(api("1/min").setPer("origin"));
        assertThat(passed(3, from("shop", "a")) + passed(3, from("bank", "a"))).isEqualTo(2);

        load(api("1/min").setPer("argument:-1"));
        assertThat(passed(3, EntryRequest.of("a").args("x", 7L))).isOne();
        assertThat(passed(3, EntryRequest.of("b").args("7"))).isZero();
        assertThat(passed(1, EntryRequest.of("a").args("x", new int[] {1}))).isOne();
        assertThat(passed(1, EntryRequest.of("a").args("x", new int[] {1}))).isZero();
    }

    @Test
    void aPlanChoosesTheLimitsAndAChangeOfPlanKeepsTheUsage() {
        load(api("2/day").setPlanFrom("claim:plan").addPlan("pro", "5/day").addPlan("staff", "unlimited"));

        assertThat(passed(9, call("x-key=ann", "claim.plan=gold"))).isEqualTo(2);
        assertThat(passed(9, call("x-key=ann", "claim.plan=PRO"))).isEqualTo(3);
        assertThat(passed(9, call("x-key=ann"))).isZero();
        assertThat(passed(9, call("x-key=ann", "claim.plan=staff"))).isEqualTo(9);
    }

    @Test
    void aReloadKeepsTheUsageUnlessCallersAreToldApartOtherwise() {
        load(api("2/day"));
        assertThat(passed(9, call("x-key=ann"))).isEqualTo(2);

        load(api("3/24hour", "100/s").setResources(List.of("a")).setPer("header:x-key"));
        assertThat(passed(9, call("x-key=ann"))).isOne();

        load(api("3/day").setPer("principal"));
        assertThat(passed(9, call("principal=ann"))).isEqualTo(3);
    }

    @Test
    void aCallerWithoutTheKeyIsCountedByAddressOrAsOneMoreKey() {
        load(api("2/min"));

        assertThat(passed(9, call("x-key=192.0.2.1")))
                .as("no way to spend another's")
                .isEqualTo(2);
        assertThat(passed(1, call("ip=192.0.2.1")) + passed(9, call("ip=192.0.2.1", "x-key= ")))
                .isEqualTo(2);
        assertThat(passed(9, call("ip=192.0.2.2"))).isEqualTo(2);
        assertThat(passed(1, call()) + passed(9, "a")).isEqualTo(2);
    }

    @Test
    void whenMissingCanSkipOrRefuse() {
        load(api("1/min").setWhenMissing("skip"));
        assertThat(passed(9, call())).isEqualTo(9);

        load(api("1/min").setWhenMissing("refuse"));
        assertThat(refusal(call())).isInstanceOfSatisfying(QuotaException.class, refusal -> {
            assertThat(refusal.isKeyMissing()).isTrue();
            assertThat(refusal.getRetryAfter()).isEmpty();
        });
        assertThat(passed(9, call("x-key=ann"))).isOne();
    }

    @Test
    void aResolverThatFailsOrIsAbsentIsNoWayRoundAndLogsNoKey() {
        engine.extensions().addQuotaResolver("broken", call -> {
            throw new IllegalStateException("no account for s3cret");
        });
        try (LogCapture log = new LogCapture()) {
            load(api("1/min").setPer("bean:broken"));
            assertThat(passed(3, call())).isOne();
            load(api("1/min").setPer("bean:absent"));
            assertThat(passed(3, call())).isOne();

            assertThat(log.messages().toString())
                    .contains("cannot read bean:broken", "no QuotaResolver has that name")
                    .doesNotContain("s3cret");
        }
    }

    @Test
    void callersAreToldWhatIsLeftAndTheLongestWait() {
        load(api("2/s", "2/day"));
        AsyncEntry first = engine.asyncEntry(call("x-key=s3cret"));
        assertThat(first.quotas())
                .containsExactly(
                        new QuotaAllowance("api", 2, SECOND, 1, SECOND), new QuotaAllowance("api", 2, DAY, 1, DAY));
        passed(1, call("x-key=s3cret"));

        QuotaException refusal = (QuotaException) refusal(call("x-key=s3cret"));
        Duration wait = DAY.minusMillis(10);
        assertThat(refusal.getRetryAfter()).contains(wait);
        assertThat(refusal.getAllowances()).containsExactly(new QuotaAllowance("api", 2, DAY, 0, wait));
        assertThat(refusal.getResourceName()).isEqualTo("a");
        assertThat(refusal + refusal.getRuleLimitApp()).doesNotContain("s3cret");

        load(api("2/s", "2/day").setHeaders(false));
        assertThat(engine.asyncEntry(call("x-key=bob")).quotas()).isEmpty();
        assertThat(((QuotaException) refusal(call("x-key=s3cret"))).getAllowances())
                .isEmpty();
    }

    @Test
    void aRefusalByAnotherRuleGivesThePermitsBack() {
        load(api("3/day"), FlowRule.rate("a", 1));
        assertThat(passed(9, call("x-key=ann"))).isOne();

        assertThat(engine.quotas().account("api", "ann").orElseThrow().usage().join())
                .containsExactly(new QuotaUsage(DAY, 1));
    }

    @Test
    void noOtherRuleAppliesToAQuotasOwnResource() {
        load(api("3/day").setPaths(List.of("/**")), FlowRule.rate(".*", 0).setRegex(true));

        assertThat(passed(9, onPath(0, FakeRequest.with()))).isEqualTo(3);
    }

    @Test
    void rulesOfOneNameAndShadowsCountApart() {
        QuotaRule rule = api("1/day").setPaths(List.of("/a"));
        load(
                rule,
                api("2/day").setPaths(List.of("/b")),
                api("0/day").setPaths(List.of("/a")).setShadow(true));

        assertThat(passed(9, onPath(0, FakeRequest.with()))).isEqualTo(1);
        assertThat(passed(9, onPath(1, FakeRequest.with()))).isEqualTo(2);
        assertThat(passed(9, onPath(2, FakeRequest.with()))).isEqualTo(9);
    }

    @Test
    void oneKeyCanBeLookedUpAndReset() {
        load(api("5/s", "2/day"));
        passed(9, call("x-key=ann"));
        passed(9, call("x-key=bob"));
        passed(1, call("ip=192.0.2.1"));
        Quotas.Account ann = engine.quotas().account("api", "ann").orElseThrow();
        assertThat(ann.usage().join()).containsExactly(new QuotaUsage(SECOND, 2), new QuotaUsage(DAY, 2));

        ann.reset().join();

        assertThat(passed(9, call("x-key=ann"))).isEqualTo(2);
        assertThat(passed(9, call("x-key=bob"))).isZero();
        assertThat(engine.quotas()
                        .accountOfAddress("api", "192.0.2.1:443")
                        .orElseThrow()
                        .usage()
                        .join())
                .contains(new QuotaUsage(DAY, 1));
        assertThat(engine.quotas().account("other", "ann")).isEmpty();
    }

    @Test
    void aFloodOfKeysReopensNoQuotaAndAnEvictedKeyCanBeReset() {
        rebuild(builder -> builder.keyMemoryBytes(1 << 20));
        load(api("2/day"));
        passed(2, call("x-key=ann"));
        for (int i = 0; i < 30_000; i++) {
            passed(1, call("x-key=" + i));
        }
        assertThat(engine.keyMemoryUsedBytes()).isLessThan(1_100_000);
        Quotas.Account ann = engine.quotas().account("api", "ann").orElseThrow();
        assertThat(ann.usage().join().get(0).used()).isGreaterThanOrEqualTo(2);
        assertThat(passed(9, call("x-key=ann"))).isZero();

        ann.reset().join();

        assertThat(passed(9, call("x-key=ann"))).isEqualTo(2);
    }

    @Test
    void isExactUnderRacingThreads() throws Exception {
        load(api("1000/min", "5000/day"));

        assertThat(race(4, () -> passed(2000, call("x-key=ann")))).isEqualTo(1000);
        assertThat(engine.quotas().account("api", "ann").orElseThrow().usage().join())
                .extracting(QuotaUsage::used)
                .containsExactly(1000L, 1000L);
    }
}
