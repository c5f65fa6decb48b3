package io.sentinel.cloud.gateway;

import io.sentinel.Sentinel;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.BoundedRegex;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spi.SentinelListener;
import io.sentinel.spring.http.PathReadings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.http.server.PathContainer;
import org.springframework.util.AntPathMatcher;

/** The API groups in force, compiled when they change. It follows the engine until it is closed. */
public final class ApiGroups implements SentinelListener, AutoCloseable {

    private final Sentinel sentinel;
    private final CallbackFaults faults = new CallbackFaults(ApiPathPredicateItem.class, "It matches no path");
    private volatile List<Group> groups = List.of();

    private ApiGroups(Sentinel sentinel) {
        this.sentinel = sentinel;
    }

    public static ApiGroups following(Sentinel sentinel) {
        ApiGroups groups = new ApiGroups(sentinel);
        sentinel.extensions().addListener(groups);
        groups.compile();
        return groups;
    }

    @Override
    public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
        if (type.equals(RuleType.GW_API_GROUP)) {
            compile();
        }
    }

    @Override
    public void close() {
        sentinel.extensions().removeListener(this);
    }

    /** The names of the groups that have the path, each once. */
    public List<String> matching(PathContainer path) {
        List<Group> all = groups;
        if (all.isEmpty()) {
            return List.of();
        }
        Set<String> readings = PathReadings.of(path);
        List<String> names = new ArrayList<>(2);
        for (Group group : all) {
            if (has(group, readings)) {
                names.add(group.name());
            }
        }
        return names;
    }

    private boolean has(Group group, Set<String> readings) {
        for (Predicate<String> item : group.items()) {
            for (String reading : readings) {
                if (matches(item, reading)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean matches(Predicate<String> item, String path) {
        try {
            return item.test(path);
        } catch (RuntimeException e) {
            faults.report(e);
            return false;
        }
    }

    /** Changes are announced outside the engine's lock, so reading and publishing are one step here. */
    private synchronized void compile() {
        AntPathMatcher ant = new AntPathMatcher();
        Map<String, List<Predicate<String>>> byName = new LinkedHashMap<>();
        for (ApiDefinition definition : sentinel.rules().inForce(RuleType.GW_API_GROUP)) {
            List<Predicate<String>> items = byName.computeIfAbsent(definition.getApiName(), name -> new ArrayList<>());
            definition.getPredicateItems().forEach(item -> items.add(predicateOf(item, ant)));
        }
        groups = byName.entrySet().stream()
                .map(group -> new Group(group.getKey(), group.getValue()))
                .toList();
    }

    private static Predicate<String> predicateOf(ApiPathPredicateItem item, AntPathMatcher ant) {
        String pattern = item.getPattern().strip();
        String rooted = pattern.startsWith("/") ? pattern : "/" + pattern;
        return switch (item.match()) {
            case EXACT -> rooted::equals;
            case PREFIX -> ant.isPattern(rooted) ? path -> ant.match(rooted, path) : path -> path.startsWith(rooted);
            case REGEX -> BoundedRegex.of(item.getPattern());
        };
    }

    private record Group(String name, List<Predicate<String>> items) {}
}
