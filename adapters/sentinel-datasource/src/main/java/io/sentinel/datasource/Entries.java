package io.sentinel.datasource;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Values by names that the rule's author chooses. A list of such objects reads as one. */
record Entries(Kind<Object> item) implements Kind<Map<String, Object>> {

    @Override
    public Map<String, Object> read(Node node, String path, Findings findings) {
        Map<String, Object> values = new LinkedHashMap<>();
        addAll(node, path, findings, values);
        return values;
    }

    private void addAll(Node node, String path, Findings findings, Map<String, Object> values) {
        List<Node> items = node.items();
        for (int i = 0; i < items.size(); i++) {
            Node each = items.get(i);
            if (each instanceof Node.Mapping object) {
                object.members().forEach(member -> add(member, path, findings, values));
            } else if (node instanceof Node.Sequence list && !list.keys().isEmpty()) {
                add(new Node.Member(each.line(), list.keys().get(i), each), path, findings, values);
            } else if (each instanceof Node.Sequence) {
                addAll(each, path, findings, values);
            } else {
                findings.wrongValue(path, each, "names, each with its value");
            }
        }
    }

    private void add(Node.Member member, String path, Findings findings, Map<String, Object> values) {
        String name = Texts.name(member.name());
        String entryPath = path + "." + Texts.printable(name);
        findings.saw(entryPath, member.line());
        Object value = item.read(member.value(), entryPath, findings);
        if (name.isEmpty()) {
            findings.add(member.line(), path, path + ".name is missing; use a name for each value");
        } else if (value != null && values.put(name, value) != null) {
            findings.add(member.line(), entryPath, entryPath + " is given twice; keep one");
        }
    }
}
