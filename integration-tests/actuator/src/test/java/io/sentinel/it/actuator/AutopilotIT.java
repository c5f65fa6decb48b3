package io.sentinel.it.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.OutboundProperties;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.observe.SentinelEndpoint;
import io.sentinel.autoconfigure.observe.SentinelObservabilityAutoConfiguration;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.spi.OutboundEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.EventListener;

/** The keys of the protection between services, and what it shows of itself. */
class AutopilotIT {

    private static final String SECRET = "a-secret-for-this-test";

    private static ApplicationContextRunner with(String... keys) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SentinelAutoConfiguration.class, SentinelObservabilityAutoConfiguration.class))
                .withPropertyValues("management.endpoints.web.exposure.include=sentinel")
                .withPropertyValues(Stream.of(keys)
                        .map(key -> "spring.cloud.sentinel." + key)
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource({
        "false, secret=,                     '[false, false, false, false]'",
        "true,  retries.enabled=false,       '[true, true, false, true]'",
        "false, instances.enabled=true,      '[true, false, false, false]'",
        "false, deadlines.enabled=true,      '[false, true, false, false]'",
        "true,  back-pressure.enabled=false, '[true, true, true, false]'"
    })
    void eachPartFollowsTheOneSwitchUnlessItsOwnIsSet(boolean enabled, String own, String expected) {
        with("autopilot.enabled=" + enabled, "autopilot." + own).run(context -> {
            OutboundSettings on = context.getBean(Sentinel.class).outbound().settings();

            assertThat(List.of(on.instances(), on.deadlines(), on.retries(), on.backPressure()))
                    .hasToString(expected);
        });
    }

    @Test
    void everyKeyThatCannotBeUsedIsNamedAndTheSecretIsNot() {
        with("autopilot.deadline=0", "autopilot.secret=hunter2", "autopilot.own-hosts=http://a", "autopilot.user=who")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll(
                                "autopilot.deadline:", "autopilot.secret:", "autopilot.own-hosts:", "autopilot.user:")
                        .hasMessageNotContaining("hunter2"));
    }

    @Test
    void aCallRuleComesFromProperties() {
        with("rules.call[0].resource=r", "rules.call[0].timeout-ms=300", "rules.call[0].max-attempts=2")
                .run(context -> {
                    RemoteCall call = context.getBean(Sentinel.class).outbound().call("stock", "r", null, true);

                    assertThat(call.maxAttempts()).isEqualTo(2);
                    assertThat(Duration.ofNanos(call.begin(null).timeoutNanos()))
                            .hasMillis(300);
                });
    }

    @Test
    void anEjectionIsASpringEventAndShowsInTheEndpoint() {
        with("autopilot.enabled=true", "autopilot.deadline=1s", "autopilot.secret=" + SECRET)
                .withBean(Heard.class)
                .run(context -> {
                    for (int i = 0; i < 20; i++) {
                        RemoteCall call =
                                context.getBean(Sentinel.class).outbound().call("stock", "r", null, true);
                        call.eligible(List.of("good", "bad"), Function.identity());
                        call.begin("good").end(AttemptResult.SUCCESS);
                        call.begin("bad").end(AttemptResult.FAILURE);
                    }

                    assertThat(context.getBean(Heard.class).events)
                            .containsExactly(new OutboundEvent(OutboundEvent.Kind.EJECTED, "stock", "bad"));
                    assertThat(context.getBean(SentinelEndpoint.class)
                                    .read(null)
                                    .toString())
                            .contains(
                                    "deadlineMs=1000",
                                    "signed=true",
                                    "ejections=1",
                                    "address=bad, state=EJECTED_FAILING")
                            .doesNotContain(SECRET);
                    assertThat(context.getBean(OutboundProperties.class).toString())
                            .doesNotContain(SECRET);
                });
    }

    static class Heard {
        final List<OutboundEvent> events = new CopyOnWriteArrayList<>();

        @EventListener
        void on(OutboundEvent event) {
            events.add(event);
        }
    }
}
