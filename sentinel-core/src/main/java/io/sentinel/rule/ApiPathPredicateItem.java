package io.sentinel.rule;

import static io.sentinel.rule.FieldType.NAME;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One path pattern of an {@link ApiDefinition}. */
public final class ApiPathPredicateItem extends RuleBean {

    /** How a path is compared with the pattern, in the order of the codes. */
    public enum Match {
        EXACT,
        /** An Ant pattern such as {@code /users/**}, or a plain prefix if it has no wildcard. */
        PREFIX,
        /** A regex for the whole path. */
        REGEX
    }

    static final FieldTable<ApiPathPredicateItem> FIELDS =
            new FieldTable<>("an item of predicateItems", ApiPathPredicateItem::new).knownToAlibaba();

    static {
        FieldType<Integer> matches = FieldType.code("URL_MATCH_STRATEGY_", "exact", "prefix ant", "regex");
        FIELDS.add("pattern", NAME, r -> r.pattern, ApiPathPredicateItem::setPattern)
                .required("a path or a path pattern")
                .regexIf(r -> r.matchStrategy == SentinelGatewayConstants.URL_MATCH_STRATEGY_REGEX);
        FIELDS.add("matchStrategy", matches, r -> r.matchStrategy, ApiPathPredicateItem::setMatchStrategy);
    }

    private String pattern = "";
    private int matchStrategy;

    public ApiPathPredicateItem() {}

    /** How a valid item matches. */
    public Match match() {
        return Match.values()[matchStrategy];
    }

    public String getPattern() {
        return pattern;
    }

    public ApiPathPredicateItem setPattern(@Nullable String pattern) {
        this.pattern = Objects.requireNonNullElse(pattern, "");
        return this;
    }

    /** The code of a {@link Match}; exact by default. */
    public int getMatchStrategy() {
        return matchStrategy;
    }

    public ApiPathPredicateItem setMatchStrategy(int matchStrategy) {
        this.matchStrategy = matchStrategy;
        return this;
    }

    @Override
    FieldTable<ApiPathPredicateItem> table() {
        return FIELDS;
    }
}
