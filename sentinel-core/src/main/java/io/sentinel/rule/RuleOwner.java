package io.sentinel.rule;

/**
 * Whoever loads rules. Each owner's rules are kept apart, so a load replaces only that owner's rules of that type.
 *
 * @param name what messages call the owner, such as a file name; never a secret
 */
public record RuleOwner(String name, Tier tier) {

    /** The owner of whatever is loaded through the rule managers. */
    public static final RuleOwner CODE = new RuleOwner("code", Tier.APPLICATION);

    /**
     * Precedence, lowest first. Within a tier all rules apply. A higher tier replaces only the rules that it
     * restates; see {@link Overrides}.
     */
    public enum Tier {
        /** Code and properties. */
        APPLICATION,
        DATA_SOURCE,
        DASHBOARD
    }

    @Override
    public String toString() {
        return name;
    }
}
