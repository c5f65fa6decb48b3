package io.sentinel.internal.engine;

import io.sentinel.internal.rules.RuleSet;

/**
 * One kind of protection, with its rules compiled and their state. Immutable. An engine has each feature twice, for the
 * rules that refuse and for the shadow rules, so that trying a rule out changes nothing about how the real ones decide.
 */
public interface Feature {

    /** This feature under other rules. A rule that stays, even with another threshold, keeps its state. */
    Feature with(RuleSet rules);

    /** Adds the guards that the chain's resource needs. */
    void addTo(ChainBuilder chain);

    /** Whether the resource must always be kept although no rule is on it, because a rule reads its traffic. */
    default boolean measures(String resource) {
        return false;
    }

    /** Whether this feature made the resource up for its own counting. Nothing else guards such a resource. */
    default boolean owns(String resource) {
        return false;
    }
}
