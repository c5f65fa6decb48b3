package io.sentinel.internal.outbound;

import io.sentinel.internal.FaultLog;
import io.sentinel.metric.OutboundStatus;
import io.sentinel.spi.OutboundEvent;
import io.sentinel.spi.OutboundEvent.Kind;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Tells listeners and the log what happened. It is thread-safe, and is never called under a service's lock. */
final class Events {

    private final Consumer<OutboundEvent> listeners;
    private final LongAdder expiredDeadlines = new LongAdder();

    Events(Consumer<OutboundEvent> listeners) {
        this.listeners = listeners;
    }

    void publish(Kind kind, String service, String subject) {
        if (kind == Kind.DEADLINE_EXPIRED) {
            expiredDeadlines.increment();
        }
        listeners.accept(new OutboundEvent(kind, service, subject));
    }

    void instanceChanged(String service, OutboundStatus.Instance instance) {
        String name = "Instance " + instance.address() + " of " + service;
        switch (instance.state()) {
            case EJECTED_FAILING ->
                FaultLog.LOG.log(
                        Level.WARNING, name + " is set aside, because it fails far more often than its peers.");
            case EJECTED_SLOW ->
                FaultLog.LOG.log(Level.WARNING, name + " is set aside, because it is much slower than its peers.");
            default -> FaultLog.LOG.log(Level.INFO, name + " does as well as its peers again, and is back in use.");
        }
        publish(instance.state().isEjected() ? Kind.EJECTED : Kind.RESTORED, service, instance.address());
    }

    long expiredDeadlines() {
        return expiredDeadlines.sum();
    }
}
