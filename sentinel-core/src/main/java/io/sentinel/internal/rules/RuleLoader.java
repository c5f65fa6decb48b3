package io.sentinel.internal.rules;

import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import java.util.Collection;

/** Where the rules of an attached source go. */
public interface RuleLoader {

    /** Replaces an owner's rules of one type, or throws and changes nothing. */
    <R extends Rule> void load(RuleOwner owner, RuleType<R> type, Collection<R> rules);
}
