package io.sentinel.internal.stat;

import io.sentinel.metric.CallNode;
import io.sentinel.metric.Traffic;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Arranges the statistics of one entrance as a tree, each resource under the one that first called it. */
final class CallTree {

    /** Deeper resources start again at the top, so that the tree can be walked by recursion. */
    private static final int MAX_DEPTH = 64;

    private final Map<String, Traffic> unplaced = new TreeMap<>();
    private final Map<String, Set<String>> called = new HashMap<>();
    private final Map<String, String> calledFrom = new HashMap<>();

    static CallNode of(Stream<CallerStats> callers, long now) {
        Map<String, Map<String, CallTree>> byContextAndEntrance = new TreeMap<>();
        callers.forEach(stats -> byContextAndEntrance
                .computeIfAbsent(stats.caller().context(), unused -> new TreeMap<>())
                .computeIfAbsent(stats.caller().entrance(), unused -> new CallTree())
                .add(stats, now));
        List<CallNode> contexts = new ArrayList<>();
        byContextAndEntrance.forEach((context, entrances) -> contexts.add(sumOf(
                context,
                entrances.values().stream()
                        .flatMap(tree -> tree.roots().stream())
                        .toList())));
        return sumOf(CallNode.ROOT, contexts);
    }

    private static CallNode sumOf(String name, List<CallNode> children) {
        return new CallNode(
                name, children.stream().map(CallNode::traffic).reduce(Traffic.NONE, Traffic::plus), children);
    }

    private void add(CallerStats stats, long now) {
        unplaced.merge(stats.resource(), stats.traffic(now), Traffic::plus);
        String parent = stats.calledFrom();
        if (parent != null && calledFrom.putIfAbsent(stats.resource(), parent) == null) {
            called.computeIfAbsent(parent, unused -> new TreeSet<>()).add(stats.resource());
        }
    }

    /** Those that nothing here called come first; whatever is left after them is part of a cycle, or too deep. */
    private List<CallNode> roots() {
        List<String> candidates = unplaced.keySet().stream()
                .sorted(Comparator.comparing(resource -> unplaced.containsKey(calledFrom.getOrDefault(resource, ""))))
                .toList();
        return place(candidates, 0);
    }

    private List<CallNode> place(Collection<String> resources, int depth) {
        List<CallNode> nodes = new ArrayList<>();
        for (String resource : resources) {
            Traffic traffic = depth < MAX_DEPTH ? unplaced.remove(resource) : null;
            if (traffic != null) {
                nodes.add(new CallNode(resource, traffic, place(called.getOrDefault(resource, Set.of()), depth + 1)));
            }
        }
        return nodes;
    }
}
