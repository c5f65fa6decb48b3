package io.sentinel.spi;

import io.sentinel.block.BlockException;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;

/** Hears what the engine does. Every method runs on the thread that caused the event, so it must be quick. */
public interface SentinelListener {

    default void onRefusal(Call call, BlockException refusal) {}

    /** A shadow rule would have refused the call, which goes ahead. */
    default void onShadowRefusal(Call call, BlockException refusal) {}

    /** The breakers of shadow rules are heard too; their rule says that they are. */
    default void onBreakerTransition(BreakerTransition transition) {}

    /** An instance was ejected or has returned, a retry was made or denied, a deadline expired or a call was throttled. */
    default void onOutboundEvent(OutboundEvent event) {}

    /** {@code owner}'s rules of one type have been replaced with different ones. */
    default void onRulesChanged(RuleType<?> type, RuleOwner owner) {}
}
