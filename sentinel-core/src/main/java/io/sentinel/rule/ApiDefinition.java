package io.sentinel.rule;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A named group of gateway paths. A request enters every group of which any item matches its path. */
public final class ApiDefinition extends Rule {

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
    void check(Checks checks) {
        checks.text("apiName", apiName.isEmpty() ? null : apiName, "a name for the group");
        checks.that(!predicateItems.isEmpty(), "predicateItems", null, "a list of path patterns");
        int index = 0;
        for (ApiPathPredicateItem item : predicateItems) {
            item.check(checks, "predicateItems[" + index++ + "].");
        }
    }

    @Override
    List<Object> targets() {
        return List.of(apiName);
    }

    @Override
    Fields fields() {
        return new Fields()
                .with("apiName", apiName)
                .with(
                        "predicateItems",
                        predicateItems.stream()
                                .map(ApiPathPredicateItem::fields)
                                .collect(Collectors.toSet()));
    }

    @Override
    ApiDefinition duplicate() {
        return new ApiDefinition()
                .setApiName(apiName)
                .setPredicateItems(predicateItems.stream()
                        .map(ApiPathPredicateItem::duplicate)
                        .collect(Collectors.toCollection(LinkedHashSet::new)));
    }
}
