package io.sentinel.envoy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.RateLimit.Unit;
import io.sentinel.envoy.Descriptors.Match;
import io.sentinel.envoy.Descriptors.Step;
import io.sentinel.rule.InvalidRulesException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads domains in the format of Alibaba Sentinel's service, or in that of {@code envoyproxy/ratelimit}. */
final class DomainReader {

    /** Aliases can make a small file stand for a huge tree, or for an endless one. */
    private static final int MAX_DESCRIPTORS = 100_000;

    private static final int MAX_DEPTH = 20;

    private final Map<String, Descriptors> domains = new HashMap<>();
    private final List<String> faults = new ArrayList<>();
    private int descriptors;

    /**
     * Returns the domains of these files, which are given by name.
     *
     * @throws InvalidRulesException with every fault in any of them
     */
    static Map<String, Descriptors> read(Map<String, String> files) {
        DomainReader reader = new DomainReader();
        files.forEach(reader::readFile);
        if (!reader.faults.isEmpty()) {
            throw new InvalidRulesException(reader.faults.stream().distinct().toList());
        }
        return reader.domains;
    }

    private void readFile(String file, String text) {
        int before = faults.size();
        List<Yaml> documents = Yaml.documents(file, text, faults);
        if (documents.isEmpty() && faults.size() == before) {
            faults.add(file + " is empty; write descriptors: [] under its domain to limit nothing");
        }
        for (Yaml document : documents) {
            String name = document.required("domain").strip();
            Descriptors root = new Descriptors(name);
            if (domains.put(name, root) != null) {
                document.wrong("domain", "each domain once");
            }
            if (!document.has("descriptors")) {
                document.wrong("descriptors", "a list, or [] for none");
            }
            for (Yaml descriptor : document.list("descriptors")) {
                if (descriptor.has("resources") || descriptor.has("count")) {
                    readFlat(descriptor, root);
                } else {
                    readNested(descriptor, root, 1);
                }
            }
        }
    }

    private void readFlat(Yaml descriptor, Descriptors root) {
        Descriptors level = root;
        List<Yaml> entries = descriptor.list("resources");
        if (entries.isEmpty() || entries.size() > MAX_DEPTH) {
            descriptor.wrong("resources", "a list of 1 to " + MAX_DEPTH + " keys with their values");
            return;
        }
        for (Yaml entry : entries) {
            level = level.child(new Step(entry.required("key").strip(), Match.EXACT, entry.required("value")));
        }
        if (level.limit != null) {
            descriptor.fault(level.resource + " is given twice; keep one");
        }
        level.limit = new Limit(level.resource, descriptor.count("count"), Unit.SECOND, false, false, "", Set.of());
    }

    private void readNested(Yaml descriptor, Descriptors parent, int depth) {
        if (depth > MAX_DEPTH || ++descriptors > MAX_DESCRIPTORS) {
            descriptor.fault("there are more than " + MAX_DESCRIPTORS + " descriptors, or more than " + MAX_DEPTH
                    + " levels of them");
            throw new InvalidRulesException(faults.stream().distinct().toList());
        }
        descriptor.allowing(
                "key", "value", "rate_limit", "shadow_mode", "descriptors", "detailed_metric", "value_to_metric");
        String key = descriptor.required("key").strip();
        String value = descriptor.text("value");
        Step step = value.endsWith("*")
                ? new Step(key, Match.PREFIX, value.substring(0, value.length() - 1))
                : new Step(key, value.isEmpty() ? Match.ANY : Match.EXACT, value);
        if (step.value().contains("*")) {
            descriptor.wrong("value", "a * only at the end");
        }
        boolean repeated = parent.has(step);
        Descriptors level = parent.child(step);
        if (repeated) {
            descriptor.fault(level.resource + " is given twice; keep one");
        }
        boolean shadow = descriptor.flag("shadow_mode");
        descriptor.list("rate_limit").forEach(limit -> level.limit = limitOf(limit, level, shadow));
        descriptor.list("descriptors").forEach(child -> readNested(child, level, depth + 1));
    }

    private static Limit limitOf(Yaml limit, Descriptors level, boolean shadow) {
        limit.allowing("unit", "requests_per_unit", "unlimited", "name", "replaces");
        Set<String> replaces = limit.list("replaces").stream()
                .map(other -> other.required("name"))
                .collect(Collectors.toUnmodifiableSet());
        String name = limit.text("name");
        if (!name.isEmpty() && replaces.contains(name)) {
            limit.fault(name + " replaces itself, so it would never apply; name another limit");
        }
        if (limit.flag("unlimited")) {
            return Limit.unlimited(level.resource, name, replaces);
        }
        String named = limit.text("unit").strip();
        Optional<Unit> unit = Limit.UNITS.keySet().stream()
                .filter(each -> each.name().equalsIgnoreCase(named))
                .findAny();
        if (unit.isEmpty()) {
            limit.wrong("unit", "second, minute, hour or day");
        }
        return new Limit(
                level.resource,
                limit.count("requests_per_unit"),
                unit.orElse(Unit.SECOND),
                level.perValue,
                shadow,
                name,
                replaces);
    }
}
