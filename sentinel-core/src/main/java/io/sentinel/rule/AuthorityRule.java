package io.sentinel.rule;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Admits or refuses callers by origin, compared exactly. {@code limitApp} is the comma-separated list. Allow-lists on
 * one resource add up and refuse a caller with no origin; a deny-list wins over them.
 */
public final class AuthorityRule extends AbstractRule {

    /** The kind of list, in the order of the codes. */
    public enum Strategy {
        ALLOW,
        DENY
    }

    private static final FieldTable<AuthorityRule> FIELDS =
            new FieldTable<>("an authority rule", AuthorityRule::new).knownToAlibaba();

    static {
        FieldType<Integer> lists =
                FieldType.code("AUTHORITY_", "allow allow-list white white-list", "deny deny-list black black-list");
        FIELDS.summarize("strategy", "limitApp");
        addTarget(FIELDS);
        FIELDS.section("access");
        FIELDS.add("strategy", lists, r -> r.strategy, AuthorityRule::setStrategy)
                .label("list");
        FIELDS.add(
                        "limitApp",
                        FieldType.of(FieldType.Kind.ORIGINS),
                        AuthorityRule::statedLimitApp,
                        AuthorityRule::setLimitApp)
                .label("origins")
                .must(r -> !r.origins().isEmpty(), "a comma-separated list of origins");
        addShadow(FIELDS);
    }

    private int strategy;

    public AuthorityRule() {}

    /** Only these origins may call the resource. */
    public static AuthorityRule allow(String resource, String... origins) {
        return new AuthorityRule().setResource(resource).setLimitApp(String.join(",", origins));
    }

    /** These origins may not call the resource. */
    public static AuthorityRule deny(String resource, String... origins) {
        return allow(resource, origins).setStrategy(RuleConstant.AUTHORITY_BLACK);
    }

    /** The strategy of a valid rule. */
    public Strategy strategy() {
        return Strategy.values()[strategy];
    }

    @Override
    public AuthorityRule setId(@Nullable Long id) {
        super.setId(id);
        return this;
    }

    @Override
    public AuthorityRule setResource(@Nullable String resource) {
        super.setResource(resource);
        return this;
    }

    @Override
    public AuthorityRule setLimitApp(@Nullable String limitApp) {
        super.setLimitApp(limitApp);
        return this;
    }

    @Override
    public AuthorityRule setRegex(boolean regex) {
        super.setRegex(regex);
        return this;
    }

    @Override
    public AuthorityRule setShadow(boolean shadow) {
        super.setShadow(shadow);
        return this;
    }

    /** The code of a {@link Strategy}; an allow-list by default. */
    public int getStrategy() {
        return strategy;
    }

    public AuthorityRule setStrategy(int strategy) {
        this.strategy = strategy;
        return this;
    }

    @Override
    public RuleType<AuthorityRule> type() {
        return RuleType.AUTHORITY;
    }

    @Override
    List<Object> targets() {
        return List.of(List.of(getResource(), isRegex(), strategy));
    }

    @Override
    FieldTable<AuthorityRule> table() {
        return FIELDS;
    }
}
