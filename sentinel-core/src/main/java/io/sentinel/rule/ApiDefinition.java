package io.sentinel.rule;

import static io.sentinel.rule.FieldType.NAME;

import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A named group of gateway paths. A request enters every group of which any item matches its path. */
public final class ApiDefinition extends Rule {

    private static final FieldTable<ApiDefinition> FIELDS =
            new FieldTable<>("a gw-api-group", ApiDefinition::new).knownToAlibaba();

    static {
        FIELDS.section("group");
        FIELDS.add("apiName", NAME, r -> r.apiName, ApiDefinition::setApiName).required("a name for the group");
        FIELDS.section("paths");
        // A new set, because an item may have changed since it was added.
        FIELDS.add(
                        "predicateItems",
                        FieldType.setOf(FieldType.object(ApiPathPredicateItem.FIELDS)),
                        r -> new LinkedHashSet<>(r.predicateItems),
                        ApiDefinition::setPredicateItems)
                .required("a list of path patterns");
    }

    private String apiName = "";
    private Set<ApiPathPredicateItem> predicateItems = new LinkedHashSet<>();

    public ApiDefinition() {}

    public ApiDefinition(String apiName) {
        this.apiName = apiName;
    }

    /** The resource name under which rules address the group. */
    public String getApiName() {
        return apiName;
    }

    public ApiDefinition setApiName(@Nullable String apiName) {
        this.apiName = Objects.requireNonNullElse(apiName, "");
        return this;
    }

    public Set<ApiPathPredicateItem> getPredicateItems() {
        return predicateItems;
    }

    public ApiDefinition setPredicateItems(@Nullable Set<ApiPathPredicateItem> predicateItems) {
        this.predicateItems = predicateItems == null ? new LinkedHashSet<>() : predicateItems;
        return this;
    }

    @Override
    public RuleType<ApiDefinition> type() {
        return RuleType.GW_API_GROUP;
    }

    @Override
    public String subject() {
        return apiName;
    }

    @Override
    FieldTable<ApiDefinition> table() {
        return FIELDS;
    }
}
