package io.sentinel.spring.observe;

import io.sentinel.Rules;
import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.BreakerTransition;
import io.sentinel.spi.CircuitBreaker;
import io.sentinel.spi.OutboundEvent;
import io.sentinel.spi.SentinelListener;
import java.lang.System.Logger.Level;
import java.util.List;
import org.springframework.context.ApplicationEventPublisher;

/** Turns breaker transitions and rule changes into one log line and one Spring event each. */
final class Announcer implements SentinelListener {

    private final Rules rules;
    private final ApplicationEventPublisher events;

    Announcer(Rules rules, ApplicationEventPublisher events) {
        this.rules = rules;
        this.events = events;
    }

    @Override
    public void onBreakerTransition(BreakerTransition transition) {
        DegradeRule rule = transition.rule();
        boolean opens = transition.to() == CircuitBreaker.State.OPEN;
        Logs.LOG.log(
                opens && rule.enforces() ? Level.WARNING : Level.INFO,
                "The " + (rule.enforces() ? "" : "shadow ") + "breaker of " + Logs.quoted(transition.resource())
                        + " went from " + transition.from() + " to " + transition.to()
                        + (opens ? " for " + rule.getTimeWindow() + " s: " + whyOpen(transition) : ""));
        events.publishEvent(transition);
    }

    private static String whyOpen(BreakerTransition transition) {
        Double measure = transition.measure();
        if (transition.from() == CircuitBreaker.State.HALF_OPEN || measure == null) {
            return transition.rule().getProbes() == 1 ? "the probe did not succeed" : "too few probes succeeded";
        }
        return switch (transition.rule().grade()) {
            case SLOW_RATIO -> Math.round(measure * 100) + "% of its calls were slow";
            case ERROR_RATIO -> Math.round(measure * 100) + "% of its calls failed";
            case ERROR_COUNT -> Logs.count(Math.round(measure), "call") + " failed";
        };
    }

    /** The engine has logged those that are worth a line. */
    @Override
    public void onOutboundEvent(OutboundEvent event) {
        events.publishEvent(event);
    }

    @Override
    public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
        List<Rule> loaded = List.copyOf(rules.loadedBy(owner, type));
        Logs.LOG.log(
                Level.INFO,
                "The rules of " + Logs.quoted(owner.name()) + " changed; it now has "
                        + Logs.count(loaded.size(), type + " rule"));
        events.publishEvent(new RulesChange(type, owner, loaded));
    }
}
