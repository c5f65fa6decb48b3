package io.sentinel.rule;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Limits each caller, by its plan, over any number of paths and resources. All of a plan's limits must admit a call.
 * Instances share them whenever the engine has a permit store.
 *
 * <pre>{@code
 * QuotaRule.of("api", "10/s", "1000/day")
 *         .setPaths(List.of("/api/**"))
 *         .setPer("principal")
 *         .setPlanFrom("claim:plan")
 *         .addPlan("pro", "100/s", "100000/day")
 * }</pre>
 */
public final class QuotaRule extends Rule {

    /** Stands in place of a list of limits. */
    public static final String UNLIMITED = "unlimited";

    /** The {@linkplain #getCost() cost} of a quota that code settles with {@code Entry.charge}. */
    public static final String CHARGED = "charged";

    static final String RESPONSE_HEADER = "response-header:";

    private String name = "";
    private List<String> paths = new ArrayList<>();
    private List<String> methods = new ArrayList<>();
    private List<String> resources = new ArrayList<>();
    private @Nullable String per;
    private String whenMissing = WhenMissing.DEFAULT;
    private List<String> limits = new ArrayList<>();
    private @Nullable String planFrom;
    private Map<String, List<String>> plans = new LinkedHashMap<>();
    private @Nullable String cost;
    private boolean headers = true;
    private boolean shadow;

    public QuotaRule() {}

    /** A quota that still needs its paths or resources. */
    public static QuotaRule of(String name, String... limits) {
        return new QuotaRule().setName(name).setLimits(List.of(limits));
    }

    /** The resource under which the requests to the paths of the quota with this name are counted. */
    public static String resourceOf(String name) {
        return "quota:" + name;
    }

    /** Identifies the quota and its usage, and is shown to callers. */
    public String getName() {
        return name;
    }

    public QuotaRule setName(@Nullable String name) {
        this.name = Objects.requireNonNullElse(name, "");
        return this;
    }

    /** Spring's path patterns. Requests that match any of them share one count. */
    public List<String> getPaths() {
        return paths;
    }

    public QuotaRule setPaths(@Nullable List<String> paths) {
        this.paths = copyOf(paths);
        return this;
    }

    /** The HTTP methods that the paths are limited for; empty for all. GET includes HEAD. */
    public List<String> getMethods() {
        return methods;
    }

    public QuotaRule setMethods(@Nullable List<String> methods) {
        this.methods = copyOf(methods);
        return this;
    }

    /** The exact names of resources, whose calls share the count of the paths. */
    public List<String> getResources() {
        return resources;
    }

    public QuotaRule setResources(@Nullable List<String> resources) {
        this.resources = copyOf(resources);
        return this;
    }

    /** The {@link CallerAttribute} that tells callers apart; null if they all share one count. */
    public @Nullable String getPer() {
        return per;
    }

    public QuotaRule setPer(@Nullable String per) {
        this.per = per;
        return this;
    }

    /** A {@link WhenMissing} in lower case; {@code address} by default. */
    public String getWhenMissing() {
        return whenMissing;
    }

    public QuotaRule setWhenMissing(@Nullable String whenMissing) {
        this.whenMissing = Objects.requireNonNullElse(whenMissing, WhenMissing.DEFAULT);
        return this;
    }

    /** The {@link QuotaLimit}s of a caller with no plan or an unknown one. */
    public List<String> getLimits() {
        return limits;
    }

    public QuotaRule setLimits(@Nullable List<String> limits) {
        this.limits = copyOf(limits);
        return this;
    }

    /** The {@link CallerAttribute} that names a caller's plan; null if there are no plans. */
    public @Nullable String getPlanFrom() {
        return planFrom;
    }

    public QuotaRule setPlanFrom(@Nullable String planFrom) {
        this.planFrom = planFrom;
        return this;
    }

    /** The limits of each plan, by a name in which case does not matter. */
    public Map<String, List<String>> getPlans() {
        return plans;
    }

    public QuotaRule setPlans(@Nullable Map<String, List<String>> plans) {
        this.plans = plans == null ? new LinkedHashMap<>() : new LinkedHashMap<>(plans);
        return this;
    }

    public QuotaRule addPlan(String plan, String... planLimits) {
        plans.put(plan, List.of(planLimits));
        return this;
    }

    /** {@value #CHARGED} or {@code response-header:<name>} if a call's cost is known only afterwards; otherwise null. */
    public @Nullable String getCost() {
        return cost;
    }

    public QuotaRule setCost(@Nullable String cost) {
        this.cost = cost;
        return this;
    }

    /** The response header that holds a call's cost. */
    public Optional<String> costHeader() {
        return Optional.ofNullable(cost)
                .filter(text -> text.startsWith(RESPONSE_HEADER))
                .map(text -> text.substring(RESPONSE_HEADER.length()).strip());
    }

    /** Whether responses tell callers what they have left; true by default. */
    public boolean isHeaders() {
        return headers;
    }

    public QuotaRule setHeaders(boolean headers) {
        this.headers = headers;
        return this;
    }

    /** Whether the rule only reports what it would refuse. */
    public boolean isShadow() {
        return shadow;
    }

    public QuotaRule setShadow(boolean shadow) {
        this.shadow = shadow;
        return this;
    }

    @Override
    public boolean enforces() {
        return !shadow;
    }

    @Override
    public RuleType<QuotaRule> type() {
        return RuleType.QUOTA;
    }

    @Override
    public String subject() {
        return name.isEmpty() ? "" : resourceOf(name);
    }

    @Override
    FieldTable<QuotaRule> table() {
        return QuotaFields.TABLE;
    }

    private static List<String> copyOf(@Nullable List<String> items) {
        return items == null ? new ArrayList<>() : new ArrayList<>(items);
    }
}
