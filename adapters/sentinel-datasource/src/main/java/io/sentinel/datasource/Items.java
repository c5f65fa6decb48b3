package io.sentinel.datasource;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** A list of objects, or of single values. One item needs no list around it. */
record Items(Kind<Object> item, Supplier<Collection<Object>> empty) implements Kind<Collection<Object>> {

    @Override
    public Collection<Object> read(Node node, String path, Findings findings) {
        Collection<Object> values = empty.get();
        if (item instanceof Shape shape) {
            addObjects(shape, node, path, findings, values);
        } else {
            singleValues(node).forEach(each -> add(each, path, findings, values));
        }
        return values;
    }

    private void add(Node node, String path, Findings findings, Collection<Object> values) {
        String itemPath = path + "[" + values.size() + "]";
        Object value = item.read(node, itemPath, findings);
        if (value != null) {
            findings.saw(itemPath, node.line());
            values.add(value);
        }
    }

    /** A group under {@code items} adds its members. */
    private void addObjects(Shape shape, Node node, String path, Findings findings, Collection<Object> values) {
        if (node instanceof Node.Sequence list) {
            list.items().forEach(each -> addObjects(shape, each, path, findings, values));
            return;
        }
        List<Node> groups = new ArrayList<>();
        boolean onlyGroups = false;
        if (node instanceof Node.Mapping object) {
            object.members().stream()
                    .filter(member -> Texts.key(member.name()).equals("items"))
                    .forEach(member -> groups.add(member.value()));
            onlyGroups = !groups.isEmpty() && !shape.hasAnyFieldIn(object);
        }
        if (!onlyGroups) {
            add(node, path, findings, values);
        }
        groups.forEach(group -> addObjects(shape, group, path, findings, values));
    }

    /** XML wraps a list's elements in another, and properties put commas between the values. */
    private static List<Node> singleValues(Node node) {
        if (node instanceof Node.Mapping wrapper
                && wrapper.members().stream().map(Node.Member::name).distinct().count() == 1) {
            return wrapper.members().stream().map(Node.Member::value).toList();
        }
        if (!(node instanceof Node.Scalar scalar) || scalar.text() == null) {
            return node.items();
        }
        // A comma in brackets belongs to a method's signature or to a path's regex.
        String text = scalar.text();
        List<Node> parts = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : ',';
            depth += "({".indexOf(c) >= 0 ? 1 : ")}".indexOf(c) >= 0 ? -1 : 0;
            if ((c == ',' || c == '\uff0c') && (depth <= 0 || i == text.length())) {
                parts.addAll(new Node.Scalar(node.line(), text.substring(start, i)).items());
                start = i + 1;
            }
        }
        return parts;
    }
}
