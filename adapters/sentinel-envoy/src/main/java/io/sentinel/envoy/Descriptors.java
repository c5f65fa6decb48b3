package io.sentinel.envoy;

import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A level of a domain's descriptor tree. It is built once, and only read after that. */
final class Descriptors {

    /** Names this place, and keeps two different paths apart. */
    final String resource;

    final boolean perValue;

    /** Null if no limit is configured for a descriptor that ends here. */
    @Nullable
    Limit limit;

    private final Map<Step, Descriptors> children = new HashMap<>();
    private final List<Step> prefixes = new ArrayList<>();

    Descriptors(String domain) {
        this(escaped(domain), false);
    }

    private Descriptors(String resource, boolean perValue) {
        this.resource = resource;
        this.perValue = perValue;
    }

    /** How a step matches an entry's value. */
    enum Match {
        EXACT,
        PREFIX,
        ANY
    }

    record Step(String key, Match match, String value) {}

    /**
     * The limit that a descriptor falls under.
     *
     * @param values what gives the descriptor a count of its own
     * @param label what the metrics call the limit; never a caller's choice
     */
    record Found(Limit limit, String values, String label) {}

    boolean has(Step step) {
        return children.containsKey(step);
    }

    Descriptors child(Step step) {
        if (step.match() == Match.PREFIX && !has(step)) {
            prefixes.add(step);
        }
        String name = escaped(step.key())
                + switch (step.match()) {
                    case EXACT -> "=" + escaped(step.value());
                    case PREFIX -> "=" + escaped(step.value()) + "*";
                    case ANY -> "";
                };
        return children.computeIfAbsent(
                step, unused -> new Descriptors(resource + "/" + name, perValue || step.match() != Match.EXACT));
    }

    /** At each level the very value wins, then the first prefix, then the bare key. The whole descriptor must match. */
    Optional<Found> find(RateLimitDescriptor descriptor) {
        Descriptors level = this;
        StringJoiner values = new StringJoiner("/", "/", "");
        for (RateLimitDescriptor.Entry entry : descriptor.getEntriesList()) {
            Descriptors next = level.children.get(new Step(entry.getKey(), Match.EXACT, entry.getValue()));
            if (next == null) {
                next = level.children.get(level.prefixes.stream()
                        .filter(step -> step.key().equals(entry.getKey())
                                && entry.getValue().startsWith(step.value()))
                        .findFirst()
                        .orElse(new Step(entry.getKey(), Match.ANY, "")));
                values.add(escaped(entry.getValue()));
            }
            if (next == null) {
                return Optional.empty();
            }
            level = next;
        }
        return Optional.ofNullable(level.limit).map(found -> new Found(found, values.toString(), found.resource()));
    }

    Stream<Limit> limits() {
        return Stream.concat(
                Stream.ofNullable(limit), children.values().stream().flatMap(Descriptors::limits));
    }

    static String escaped(String text) {
        return text.replace("%", "%25").replace("/", "%2F").replace("=", "%3D").replace("*", "%2A");
    }
}
