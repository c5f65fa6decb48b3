package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.ParamFlowException;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowArgument;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleType;
import java.time.Duration;
import java.util.AbstractList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParamRuleTest extends EngineTest {

    private static ParamFlowRule perSecond(int count) {
        return ParamFlowRule.rate("r", count, Duration.ofSeconds(1)).perArgument(0);
    }

    private static EntryRequest with(Object... args) {
        return EntryRequest.of("r").args(args);
    }

    private static EntryRequest withHeader(String value) {
        return EntryRequest.of("r")
                .parts((part, name) -> part == GatewayParamFlowItem.Part.HEADER && name.equals("Key") ? value : null);
    }

    @Test
    void eachValueHasItsOwnBucketThatRefillsAfterTheDuration() {
        load(perSecond(2).setBurstCount(3));
        assertThat(passed(9, with("a"))).isEqualTo(5);
        assertThat(passed(9, with("b"))).isEqualTo(5);
        advance(1000);
        assertThat(passed(9, with("a"))).isZero();
        advance(1);
        assertThat(passed(9, with("a"))).isEqualTo(2);
        advance(1000);
        assertThat(passed(9, with("b"))).isEqualTo(4);
    }

    @Test
    void aMissingOrNullValueIsNotLimited() {
        load(perSecond(0).perArgument(1));
        assertThat(passed(3, with("a"))).isEqualTo(3);
        assertThat(passed(3, with("a", null))).isEqualTo(3);
        assertThat(passed(3, "r")).isEqualTo(3);
        assertThat(passed(3, with("a", "b"))).isZero();
    }

    @Test
    void aNegativeIndexIsResolvedOnEachCall() {
        load(perSecond(1).perArgument(-1));
        assertThat(passed(1, with("x"))).isOne();
        assertThat(passed(1, with("y", "x"))).isZero();
        assertThat(engine.rules().inForce(RuleType.PARAM_FLOW).get(0).getParamIdx())
                .isEqualTo(-1);
    }

    @Test
    void anItemMatchesAValueOfItsTypeOrElseOneThatReadsTheSame() {
        load(perSecond(1)
                .except(7, 3)
                .except('c', 4)
                .except("banned", 0)
                .except("9", 5)
                .except(9, 6));

        assertThat(Stream.<Object>of(7, 7L, 8, 'c', "banned", "9", 9).map(value -> passed(9, with(value))))
                .containsExactly(3, 3, 1, 4, 0, 5, 6);
    }

    private enum Plan {
        FREE,
        PRO {
            @Override
            public String toString() {
                return "Professional";
            }
        }
    }

    @Test
    void anItemMatchesAnEnumAUuidOrAnyObjectThatItWasMadeFrom() {
        UUID tenant = UUID.randomUUID();
        load(perSecond(1).except(Plan.PRO, 3).except(tenant, 4).except(Duration.ofDays(2), 5));

        assertThat(Stream.<Object>of(Plan.PRO, Plan.FREE, tenant, UUID.randomUUID(), Duration.ofDays(2))
                        .map(value -> passed(9, with(value))))
                .containsExactly(3, 1, 4, 1, 5);
    }

    @Test
    void aTypedItemMatchesAPathVariableHoweverTheNumberIsSpelt() {
        load(ParamFlowRule.rate("r", 1, Duration.ofDays(1))
                .per(GatewayParamFlowItem.pathVariable("id"))
                .except(7, 4));

        assertThat(Stream.of("7", "007", "+7", "70", "x7")
                        .map(id -> passed(3, EntryRequest.of("r").parts((part, name) -> id))))
                .containsExactly(3, 1, 0, 1, 1);
    }

    @Test
    void limitAppChoosesWhoIsLimited() {
        load(perSecond(1).setLimitApp("free, trial"), perSecond(3).setLimitApp("other"));

        assertThat(Stream.of("free", "trial", "a", "b", "")
                        .map(origin -> passed(9, from(origin, "r").args("key"))))
                .containsExactly(1, 0, 3, 3, 3);
        assertThat(((ParamFlowException) refusal(from("a", "r").args("key"))).getLimitParam())
                .isEqualTo("key");
    }

    @ParameterizedTest
    @CsvSource({"(\\w|-)+, 7000", "(\\w|-)+, 1000000", "(.*a){12}b, 200"})
    void aValueThatCannotBeMatchedInBoundedTimeAndStackIsLimited(String pattern, int length) {
        load(ParamFlowRule.rate("r", 5, Duration.ofDays(1))
                .per(GatewayParamFlowItem.header("Key").setPattern(pattern).setMatchStrategy(2)));

        assertThat(passed(9, withHeader("a".repeat(length)))).isEqualTo(5);
        assertThat(passed(9, withHeader("!"))).isEqualTo(9);
    }

    @Test
    void aNameThatCannotBeMatchedIsLimitedToo() {
        load(FlowRule.rate("(\\w|-)+", 5).setRegex(true));

        assertThat(passed(9, "a".repeat(100_000))).isEqualTo(5);
    }

    static Stream<EntryRequest> unreadableValues() {
        Set<Object> cycle = new HashSet<>();
        cycle.add(Map.of("self", cycle));
        ParamFlowArgument broken = () -> {
            throw new IllegalStateException();
        };
        return Stream.of(
                with(broken),
                with(List.of(broken)),
                with(cycle),
                with(Collections.checkedList(
                        new AbstractList<String>() {
                            @Override
                            public String get(int index) {
                                throw new IllegalStateException();
                            }

                            @Override
                            public int size() {
                                return 1;
                            }
                        },
                        String.class)),
                EntryRequest.of("r").parts((part, name) -> {
                    throw new IllegalArgumentException("Invalid encoded sequence");
                }));
    }

    @ParameterizedTest
    @MethodSource("unreadableValues")
    void aValueThatCannotBeReadDoesNotTurnTheRuleOff(EntryRequest request) {
        load(
                perSecond(2),
                ParamFlowRule.rate("r", 2, Duration.ofSeconds(1)).per(GatewayParamFlowItem.queryParameter("q")));

        assertThat(passed(9, request)).isEqualTo(2);
    }

    private record Point(int x, int y) {}

    @Test
    void objectsWithOneHashCodeAreStillToldApart() {
        load(perSecond(1));

        assertThat(new Point(0, 31)).hasSameHashCodeAs(new Point(1, 0));
        assertThat(Stream.of(new Point(0, 31), new Point(1, 0), new Point(0, 31))
                        .map(point -> passed(2, with(point))))
                .containsExactly(1, 1, 0);
    }

    @Test
    void aCollectionIsChargedWholeOrNotAtAll() {
        load(perSecond(1));
        assertThat(passed(1, with(2))).isOne();
        assertThat(((ParamFlowException) refusal(with(List.of(1, 2, 3)))).getLimitParam())
                .isEqualTo("2");
        assertThat(passed(2, with((Object) new int[] {1, 3}))).isOne();
    }

    @Test
    void anElementThatIsAnArrayIsComparedByItsContents() {
        load(perSecond(1));
        assertThat(passed(1, with(List.of(new byte[] {1, 2})))).isOne();
        assertThat(passed(1, with((Object) new byte[][] {{1, 2}}))).isZero();
        assertThat(passed(1, with(List.of(new byte[] {1, 3})))).isOne();
    }

    @Test
    void aHugeCollectionIsReleasedWhole() {
        load(ParamFlowRule.concurrency("r", 1).perArgument(0));
        assertThat(passed(2, with(IntStream.range(0, 50_000).boxed().toList()))).isEqualTo(2);
        assertThat(engine.admit(with(49_999))).isCompleted();
    }

    @Test
    void concurrencyCountsTheKeyOfAnArgument() {
        load(ParamFlowRule.concurrency("r", 1).perArgument(0));
        Entry first = engine.asyncEntry(with((ParamFlowArgument) () -> "user"));
        assertThat(passed(1, with((ParamFlowArgument) () -> "user"))).isZero();
        assertThat(passed(1, with("someone else"))).isOne();
        first.exit();
        assertThat(passed(1, with("user"))).isOne();
    }

    @Test
    void aQueueSpacesEachValueBelowTheMillisecond() {
        load(perSecond(4000).queueing(Duration.ofMillis(1)));
        List<CompletableFuture<AsyncEntry>> calls =
                Stream.generate(() -> engine.admit(with("a"))).limit(5).toList();
        assertThat(calls)
                .extracting(CompletableFuture::isCompletedExceptionally)
                .containsExactly(false, false, false, false, true);
        assertThat(engine.admit(with("b"))).isCompleted();
    }

    @Test
    void aDailyLimitOutlastsAFloodOfOtherKeys() {
        rebuild(settings -> settings.keyMemoryBytes(1 << 20));
        load(ParamFlowRule.rate("r", 5, Duration.ofDays(1)).perArgument(0));
        assertThat(passed(6, with("refused"))).isEqualTo(5);
        assertThat(passed(4, with("nearly spent"))).isEqualTo(4);
        advance(120_000);
        assertThat(IntStream.range(0, 50_000).map(key -> passed(1, with(key))).sum())
                .isGreaterThan(49_900);
        assertThat(refusal(with("refused")).getRetryAfter().orElseThrow().toSeconds())
                .isBetween(86_280L, 86_280L + 86_400 / 4);
        assertThat(passed(4, with("nearly spent"))).isLessThanOrEqualTo(1);
    }

    @Test
    void aKeyThatChangesAfterItsCallCanStillBeEvicted() {
        rebuild(settings -> settings.keyMemoryBytes(1 << 16));
        load(perSecond(9));
        for (int i = 0; i < 1000; i++) {
            Map<String, Integer> key = new HashMap<>(Map.of("id", i));
            assertThat(passed(1, with(key))).isOne();
            key.put("changed", -i - 7);
        }

        assertThat(engine.keyMemoryUsedBytes()).isLessThan(1 << 16);
    }

    @Test
    void longValuesAreToldApartByAllOfTheirText() {
        load(perSecond(1));
        assertThat(passed(2, with("x".repeat(9000) + "a"))).isOne();
        assertThat(passed(2, with("x".repeat(9000) + "b"))).isOne();
    }

    @ParameterizedTest
    @CsvSource({"0, abc, abc, abcd", "1, ab, abc, cab", "2, a.c, abc, abcd", "3, b, abc, ac"})
    void onlyMatchingPartsOfARequestAreLimited(int strategy, String pattern, String matching, String other) {
        load(new GatewayFlowRule("r")
                .setCount(1)
                .setParamItem(
                        GatewayParamFlowItem.header("Key").setPattern(pattern).setMatchStrategy(strategy)));
        assertThat(passed(3, withHeader(matching))).isOne();
        assertThat(passed(3, withHeader(other))).isEqualTo(3);
        assertThat(passed(3, withHeader(null))).isEqualTo(3);
    }

    @Test
    void aGatewayRuleWithoutAnItemLimitsTheWholeResource() {
        load(new GatewayFlowRule("r").setCount(2).setBurst(1).setIntervalSec(60));
        assertThat(passed(9, "r")).isEqualTo(3);
        assertThat(refusal("r")).isInstanceOf(ParamFlowException.class);
    }

    @Test
    void aHeadersValueStaysOutOfTheMessage() {
        load(ParamFlowRule.rate("r", 0, Duration.ofDays(1)).per(GatewayParamFlowItem.header("Key")), perSecond(0));
        ParamFlowException refused = (ParamFlowException) refusal(withHeader("s3cret"));
        assertThat(refused + refused.getRuleLimitApp()).doesNotContain("s3cret");
        assertThat(refused.getLimitParam()).isEqualTo("s3cret");
        assertThat(refusal(with("item-7"))).hasMessage("item-7");
    }

    @Test
    void raisingTheCountKeepsWhatWasSpent() {
        load(perSecond(2));
        assertThat(passed(9, with("a"))).isEqualTo(2);
        load(perSecond(5));
        assertThat(passed(9, with("a"))).isEqualTo(3);
    }

    @Test
    void ofTwoRulesThatRefuseTheOneLoadedFirstIsNamed() {
        ParamFlowRule closed = ParamFlowRule.rate("r", 0, Duration.ofSeconds(1)).perArgument(0);
        load(closed, RuleType.PARAM_FLOW.copy(closed).setLimitApp("bot"));

        assertThat(refusal(from("bot", "r").args("x")).getRule()).isEqualTo(closed);
    }
}
