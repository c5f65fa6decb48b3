package io.sentinel.spring.observe;

import io.sentinel.Outbound;
import io.sentinel.metric.OutboundStatus;
import io.sentinel.outbound.OutboundSettings;
import java.time.Duration;
import java.util.Map;

/** The endpoint's part on the protection between services. It says whether there is a secret, and never what it is. */
final class OutboundReport {

    private OutboundReport() {}

    static Node of(Outbound outbound) {
        OutboundSettings settings = outbound.settings();
        OutboundStatus status = outbound.status();
        return new Node()
                .with("instances", settings.instances())
                .with("deadlines", settings.deadlines())
                .with("retries", settings.retries())
                .with("backPressure", settings.backPressure())
                .with("deadlineMs", settings.deadline().map(Duration::toMillis).orElse(null))
                .with("signed", settings.secret().isPresent())
                .with("expiredDeadlines", status.expiredDeadlines())
                .with(
                        "services",
                        status.services().stream().map(OutboundReport::service).toList());
    }

    private static Map<String, Object> service(OutboundStatus.Service service) {
        return new Node()
                .with("name", service.name())
                .with("ejections", service.ejections())
                .with("retries", service.retries())
                .with("retriesLeft", service.retriesLeft())
                .with("retriesDenied", service.retriesDenied())
                .with("throttled", service.throttled())
                .with(
                        "instances",
                        service.instances().stream()
                                .map(OutboundReport::instance)
                                .toList())
                .toMap();
    }

    private static Map<String, Object> instance(OutboundStatus.Instance instance) {
        return new Node()
                .with("address", instance.address())
                .with("state", instance.state().name())
                .with("inFlight", instance.inFlight())
                .with("failureRate", instance.failureRate())
                .with("relativeLatency", instance.relativeLatency())
                .toMap();
    }
}
