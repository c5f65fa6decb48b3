package io.sentinel.datasource;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads maps, collections and single values, as a binder of properties makes them. */
final class TreeSyntax {

    private static final Pattern INDEX = Pattern.compile("\\d{1,9}");

    private final Budget budget = new Budget();

    private TreeSyntax() {}

    static Node parse(@Nullable Object tree) {
        return new TreeSyntax().value(tree, 1);
    }

    private Node value(@Nullable Object value, int depth) {
        budget.spend(1, depth, Node.NO_LINE);
        if (value instanceof Collection<?> items) {
            return sequence(items.stream(), List.of(), depth);
        }
        if (!(value instanceof Map<?, ?> map)) {
            return new Node.Scalar(Node.NO_LINE, value == null ? null : value.toString());
        }
        if (map.keySet().stream()
                .allMatch(key -> INDEX.matcher(String.valueOf(key)).matches())) {
            List<?> keys = map.keySet().stream()
                    .sorted(Comparator.comparingInt(key -> Integer.parseInt(key.toString())))
                    .toList();
            return sequence(
                    keys.stream().map(map::get),
                    keys.stream().map(String::valueOf).toList(),
                    depth);
        }
        List<Node.Member> members = new ArrayList<>();
        map.forEach((key, member) ->
                members.add(new Node.Member(Node.NO_LINE, String.valueOf(key), value(member, depth + 1))));
        return new Node.Mapping(Node.NO_LINE, members);
    }

    private Node sequence(Stream<?> items, List<String> keys, int depth) {
        return new Node.Sequence(
                Node.NO_LINE, items.map(item -> value(item, depth + 1)).toList(), keys);
    }
}
