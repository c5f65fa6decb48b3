package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisURI;
import io.sentinel.EntryRequest;
import io.sentinel.it.servers.Link;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Trouble that is shorter than a rule's deadline, while it is an outage for another rule on the same connection. */
class StallsTest extends FleetTest {

    private Link network;
    private List<Instance> fleet;

    private void start() throws IOException {
        network = closing(new Link(redis().port));
        fleet = fleet(
                3,
                uri(network),
                Patience::forLongWindows,
                shared(FlowRule.rate("daily", 90, DAY)),
                shared(FlowRule.rate("quick", 1000)),
                shared(FlowRule.concurrency("places", 6)),
                perValue("keys", 1, DAY));
    }

    private void missTheShortDeadline() {
        fleet.forEach(each -> each.passed(2, "quick"));
    }

    @Test
    void longWindowsAndConcurrencyLimitsWaitLongerUnlessADeadlineIsSet() {
        List<AbstractRule> rules = List.of(
                FlowRule.rate("r", 1, Duration.ofSeconds(59)),
                perValue("r", 1, Duration.ofSeconds(59)),
                FlowRule.rate("r", 1, Duration.ofMinutes(1)),
                perValue("r", 1, Duration.ofMinutes(1)),
                FlowRule.concurrency("r", 1),
                ParamFlowRule.concurrency("r", 1));
        RedisPermitStore.Builder settings = RedisPermitStore.builder("shop", RedisURI.create("127.0.0.1", 1));
        RedisPermitStore byDefault = closing(settings.build());
        RedisPermitStore set = closing(settings.deadline(Duration.ofMillis(15)).build());

        assertThat(rules)
                .map(rule -> byDefault.deadline(rule).toMillis())
                .containsExactly(20L, 20L, 250L, 250L, 250L, 250L);
        assertThat(rules).map(rule -> set.deadline(rule).toMillis()).containsOnly(15L);
    }

    @Test
    void aPauseOrALostConnectionReopensNeitherADailyQuotaNorAConcurrencyLimit() throws IOException {
        start();
        assertThat(fleet.get(0).passed(99, "daily")).isEqualTo(90);
        assertThat(fleet.get(0).held(9, "places")).hasSize(6);

        network.stall(Duration.ofMillis(170));
        missTheShortDeadline();
        assertThat(fleet.get(1).passedAtOnce(Stream.of("daily", "places").map(EntryRequest::of)))
                .isZero();

        network.reset();
        assertThat(fleet.get(2).passedAtOnce(Stream.of("daily", "places").map(EntryRequest::of)))
                .isZero();
    }

    @Test
    void lateRepliesAdmitNoKeyTwice() throws IOException {
        start();
        Random random = new Random(1);
        network.delayReplies(() -> random.nextInt(100) == 0 ? 30 : 0);
        assertThat(passedForEachOf500Keys("some")).isEqualTo(500);
        network.delayReplies(() -> 30);
        assertThat(passedForEachOf500Keys("all")).isEqualTo(500);
    }

    private int passedForEachOf500Keys(String prefix) {
        missTheShortDeadline();
        return fleet.stream()
                .mapToInt(each -> each.passedAtOnce(IntStream.range(0, 500).mapToObj(i -> key(prefix + i))))
                .sum();
    }
}
