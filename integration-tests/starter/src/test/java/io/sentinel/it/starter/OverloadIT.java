package io.sentinel.it.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.AsyncEntry;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.Call;
import io.sentinel.spi.Priority;
import io.sentinel.spi.PriorityResolver;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class OverloadIT extends Applications {

    static class PayingCustomers {

        @Bean
        PriorityResolver payingCustomersFirst() {
            return call -> call.resource().startsWith("/premium/") ? Priority.CRITICAL : null;
        }
    }

    private static Priority classOf(Sentinel sentinel, String resource, String header) {
        try (AsyncEntry entry = sentinel.asyncEntry(EntryRequest.of(resource)
                .type(EntryType.IN)
                .parts((part, name) ->
                        part == GatewayParamFlowItem.Part.HEADER && name.equals("X-Priority") ? header : null))) {
            return entry.getAsyncContext().getPriority();
        }
    }

    @Test
    void byDefaultNothingIsShedAndNoHeaderIsBelieved() {
        Sentinel sentinel = engine();

        assertThat(sentinel.adaptiveLimits().inbound()).isEmpty();
        assertThat(classOf(sentinel, "/orders", "critical")).isEqualTo(Priority.NORMAL);
    }

    @Test
    void oneKeyTurnsOnTheInboundLimitAndOneFieldARulesOwn() {
        Sentinel sentinel = engine(
                "adaptive.enabled=true",
                "rules.flow[0].resource=inventory",
                "rules.flow[0].grade=concurrency",
                "rules.flow[0].count=200",
                "rules.flow[0].adaptive=true");

        assertThat(admits(sentinel, "inventory")).isTrue();
        assertThat(sentinel.adaptiveLimits().inbound()).isPresent();
        assertThat(sentinel.adaptiveLimits().of("inventory").orElseThrow().limit())
                .isEqualTo(200);
    }

    @Test
    void autopilotTurnsItOnAndNamesTheTenant() {
        Sentinel sentinel = engine("autopilot.enabled=true", "autopilot.tenant=header:X-Tenant");

        assertThat(sentinel.adaptiveLimits().inbound()).isPresent();
        try (var entry = sentinel.asyncEntry(
                EntryRequest.of("/orders").parts((part, name) -> name.equalsIgnoreCase("X-Tenant") ? "acme" : null))) {
            assertThat(sentinel.adaptiveLimits().tenantOf((Call) entry)).isEqualTo("acme");
        }
    }

    @Test
    void itsOwnSwitchWinsOverAutopilot() {
        assertThat(engine("autopilot.enabled=true", "adaptive.enabled=false")
                        .adaptiveLimits()
                        .inbound())
                .isEmpty();
    }

    @Test
    void aBeanComesBeforeTheListsAndTheListsBeforeTheHeader() {
        Sentinel sentinel = run(
                        application(PayingCustomers.class).lazyInitialization(true),
                        "priority.critical=/checkout, /orders/{id}",
                        "priority.normal=/export",
                        "priority.sheddable=/premium/tips,/tips",
                        "priority.header= X-Priority ")
                .getBean(Sentinel.class);

        assertThat(classOf(sentinel, "/premium/tips", "normal")).isEqualTo(Priority.CRITICAL);
        assertThat(classOf(sentinel, "/orders/{id}", null)).isEqualTo(Priority.CRITICAL);
        assertThat(classOf(sentinel, "/tips", "critical")).isEqualTo(Priority.SHEDDABLE);
        assertThat(classOf(sentinel, "/export", "critical")).isEqualTo(Priority.NORMAL);
        assertThat(classOf(sentinel, "/other", " Sheddable")).isEqualTo(Priority.SHEDDABLE);
        assertThat(classOf(sentinel, "/other", "urgent")).isEqualTo(Priority.NORMAL);
    }

    @Test
    void contradictoryOrImpossibleSettingsStopTheStart() {
        assertThatThrownBy(() -> engine("priority.critical=/a", "priority.sheddable=/a"))
                .hasStackTraceContaining(
                        "/a is in both " + KEY + "priority.critical and " + KEY + "priority.sheddable");
        assertThatThrownBy(() -> engine("priority.header=X-Priority: critical"))
                .hasStackTraceContaining("use the name of a header");
        assertThatThrownBy(() -> engine("autopilot.tenant=customer"))
                .hasStackTraceContaining("autopilot.tenant is 'customer'; use one of client-ip");
    }
}
