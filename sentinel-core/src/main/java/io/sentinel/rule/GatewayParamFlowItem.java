package io.sentinel.rule;

import static io.sentinel.rule.FieldType.NAME;
import static io.sentinel.rule.FieldType.TEXT;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The part of a web request by which a rule counts. A request that lacks it, or does not match, is not limited. */
public final class GatewayParamFlowItem extends RuleBean {

    /** Where the value comes from, in the order of the codes. */
    public enum Part {
        CLIENT_IP,
        HOST,
        HEADER,
        URL_PARAM,
        COOKIE,
        PATH_VARIABLE
    }

    /** How a value is compared with the pattern, in the order of the codes. A regex must match the whole value. */
    public enum Match {
        EXACT,
        PREFIX,
        REGEX,
        CONTAINS
    }

    private static final FieldTable<GatewayParamFlowItem> FIELDS =
            new FieldTable<>("a paramItem", GatewayParamFlowItem::new).knownToAlibaba();

    static final FieldType<GatewayParamFlowItem> TYPE = FieldType.object(FIELDS);

    static {
        FieldType<Integer> parts = FieldType.code(
                "PARAM_PARSE_STRATEGY_",
                "client-ip ip client-address",
                "host",
                "header",
                "url-param query query-param query-parameter",
                "cookie",
                "path-variable");
        FieldType<Integer> matches = FieldType.code("PARAM_MATCH_STRATEGY_", "exact", "prefix", "regex", "contains");
        FIELDS.add("parseStrategy", parts, r -> r.parseStrategy, GatewayParamFlowItem::setParseStrategy);
        FIELDS.add("fieldName", NAME, r -> r.fieldName, GatewayParamFlowItem::setFieldName)
                .onlyWhen("parseStrategy", 2, 3, 4, 5)
                .statedWith("parseStrategy")
                .required("the name of the header, parameter, cookie or variable");
        FIELDS.add("pattern", TEXT, r -> r.pattern, GatewayParamFlowItem::setPattern)
                .regexIf(r -> r.matchStrategy == SentinelGatewayConstants.PARAM_MATCH_STRATEGY_REGEX);
        FIELDS.add("matchStrategy", matches, r -> r.matchStrategy, GatewayParamFlowItem::setMatchStrategy)
                .label("matchStrategy");
    }

    private int parseStrategy;
    private @Nullable String fieldName;
    private @Nullable String pattern;
    private int matchStrategy;

    public GatewayParamFlowItem() {}

    public static GatewayParamFlowItem clientAddress() {
        return new GatewayParamFlowItem();
    }

    public static GatewayParamFlowItem header(String name) {
        return named(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER, name);
    }

    public static GatewayParamFlowItem queryParameter(String name) {
        return named(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_URL_PARAM, name);
    }

    public static GatewayParamFlowItem cookie(String name) {
        return named(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_COOKIE, name);
    }

    public static GatewayParamFlowItem pathVariable(String name) {
        return named(SentinelGatewayConstants.PARAM_PARSE_STRATEGY_PATH_VARIABLE, name);
    }

    private static GatewayParamFlowItem named(int parseStrategy, String name) {
        return new GatewayParamFlowItem().setParseStrategy(parseStrategy).setFieldName(name);
    }

    /** The part that a valid item reads. */
    public Part part() {
        return Part.values()[parseStrategy];
    }

    /** How a valid item matches. */
    public Match match() {
        return Match.values()[matchStrategy];
    }

    /** The code of a {@link Part}; the client address by default. */
    public int getParseStrategy() {
        return parseStrategy;
    }

    public GatewayParamFlowItem setParseStrategy(int parseStrategy) {
        this.parseStrategy = parseStrategy;
        return this;
    }

    /** The name of the header, query parameter, cookie or path variable. */
    public @Nullable String getFieldName() {
        return fieldName;
    }

    public GatewayParamFlowItem setFieldName(@Nullable String fieldName) {
        this.fieldName = fieldName;
        return this;
    }

    /** Limits only the values that match; all of them when empty. */
    public @Nullable String getPattern() {
        return pattern;
    }

    public GatewayParamFlowItem setPattern(@Nullable String pattern) {
        this.pattern = pattern;
        return this;
    }

    /** The code of a {@link Match}; exact by default. */
    public int getMatchStrategy() {
        return matchStrategy;
    }

    public GatewayParamFlowItem setMatchStrategy(int matchStrategy) {
        this.matchStrategy = matchStrategy;
        return this;
    }

    /** The values that this item selects, without the fields that make no difference to that. */
    Object target() {
        String name = parseStrategy < SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER || fieldName == null
                ? ""
                : fieldName;
        return List.of(
                parseStrategy,
                parseStrategy == SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER
                        ? name.toLowerCase(Locale.ROOT)
                        : name,
                pattern == null || pattern.isEmpty() ? List.of() : List.of(pattern, matchStrategy));
    }

    @Override
    FieldTable<GatewayParamFlowItem> table() {
        return FIELDS;
    }
}
