package io.sentinel.internal.quota;

import io.sentinel.internal.algorithm.Limit;
import io.sentinel.rule.CallerAttribute;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.QuotaLimit;
import io.sentinel.rule.QuotaRule;
import io.sentinel.rule.WhenMissing;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A quota rule as the engine runs it.
 *
 * @param resource the quota's own resource, under which its paths are counted and its keys are stored
 * @param windows every window that any plan has, the longest first. Usage is kept for each window and not for each
 *     plan, so it survives a change of plan.
 * @param limits those of a caller without a known plan
 * @param hasCost whether the rule says that costs are settled afterwards
 */
public record QuotaSpec(
        String name,
        String resource,
        List<String> paths,
        Set<String> methods,
        Set<String> resources,
        @Nullable CallerAttribute per,
        WhenMissing whenMissing,
        @Nullable CallerAttribute planFrom,
        List<Duration> windows,
        List<PlanLimit> limits,
        Map<String, List<PlanLimit>> plans,
        boolean hasCost,
        @Nullable String costHeader,
        boolean headers,
        boolean shadow) {

    /** @param window an index into the quota's windows */
    record PlanLimit(int window, Limit limit) {}

    static QuotaSpec of(QuotaRule rule, String resource) {
        List<Duration> windows = Stream.concat(Stream.of(rule.getLimits()), rule.getPlans().values().stream())
                .flatMap(QuotaSpec::parse)
                .map(QuotaLimit::window)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
        Map<String, List<PlanLimit>> plans = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        rule.getPlans().forEach((plan, limits) -> plans.put(plan, planOf(limits, windows)));
        return new QuotaSpec(
                rule.getName(),
                resource,
                List.copyOf(rule.getPaths()),
                rule.getMethods().stream()
                        .map(method -> method.toUpperCase(Locale.ROOT))
                        .collect(Collectors.toUnmodifiableSet()),
                Set.copyOf(rule.getResources()),
                attributeOf(rule.getPer()),
                WhenMissing.of(rule.getWhenMissing()),
                attributeOf(rule.getPlanFrom()),
                windows,
                planOf(rule.getLimits(), windows),
                Collections.unmodifiableMap(plans),
                rule.getCost() != null,
                rule.costHeader().orElse(null),
                rule.isHeaders(),
                rule.isShadow());
    }

    /** The longest window is asked first, so that a caller who has used up several is told the longest wait. */
    private static List<PlanLimit> planOf(List<String> limits, List<Duration> windows) {
        return parse(limits)
                .map(limit -> new PlanLimit(
                        windows.indexOf(limit.window()),
                        Limit.rate((double) limit.count(), limit.window().toNanos())))
                .sorted(Comparator.comparingInt(PlanLimit::window))
                .toList();
    }

    private static Stream<QuotaLimit> parse(List<String> limits) {
        return limits.stream().flatMap(text -> QuotaLimit.parse(text).stream());
    }

    private static @Nullable CallerAttribute attributeOf(@Nullable String text) {
        return Optional.ofNullable(text).flatMap(CallerAttribute::parse).orElse(null);
    }

    /** Empty for a plan that is unlimited. */
    List<PlanLimit> limitsOf(@Nullable String plan) {
        return plan == null ? limits : plans.getOrDefault(plan, limits);
    }

    /**
     * One window as the flow rule that counts the same way, which is how a permit store sees it. It has no threshold,
     * as each call brings that of its plan, so it is also the identity under which usage survives a reload.
     */
    FlowRule ruleOf(Duration window) {
        return new FlowRule()
                .setResource(resource)
                .setLimitApp(Objects.toString(per, null))
                .setIntervalSec((int) window.toSeconds())
                .setClusterMode(true)
                .setShadow(shadow);
    }

    /** Whether the rule reads anything that may depend on who has logged in. */
    public boolean needsUser() {
        return Stream.of(per, planFrom).filter(Objects::nonNull).anyMatch(attribute -> switch (attribute.source()) {
            case PRINCIPAL, CLAIM, ORIGIN, BEAN -> true;
            case CLIENT_IP, HEADER, QUERY, COOKIE, PATH, ARGUMENT -> false;
        });
    }
}
