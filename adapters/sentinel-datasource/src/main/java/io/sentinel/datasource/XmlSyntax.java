package io.sentinel.datasource;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.dataformat.xml.XmlFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;

/** Reads XML: a root of any name with an element for each rule, whose fields are elements or attributes. */
final class XmlSyntax {

    private XmlSyntax() {}

    static void parse(String text, DocumentReader<?> rules) {
        try (JsonParser parser = open(text)) {
            parser.nextToken();
            Node root = new JsonSyntax(parser).value(1);
            parser.nextToken(); // Finds what follows the root, such as a second one.
            rules.closedList();
            rules.root(withLists(root));
        } catch (IOException e) {
            throw JsonSyntax.unreadable(RuleFormat.XML, e);
        }
    }

    private static JsonParser open(String text) throws IOException {
        try {
            return OptionalModule.open(text);
        } catch (NoClassDefFoundError e) {
            throw new Unreadable(
                    Node.NO_LINE,
                    "XML cannot be read without the dependency"
                            + " com.fasterxml.jackson.dataformat:jackson-dataformat-xml; add it, or use JSON or YAML");
        }
    }

    /** XML has no lists. An element that repeats is one, and so is a wrapper around elements of one name. */
    private static Node withLists(Node node) {
        if (!(node instanceof Node.Mapping element)) {
            return node;
        }
        List<Node.Member> members = new ArrayList<>();
        Map<String, List<Node>> children = new LinkedHashMap<>();
        for (Node.Member member : element.members()) {
            if (member.value() instanceof Node.Mapping) {
                children.computeIfAbsent(member.name(), name -> new ArrayList<>())
                        .add(withLists(member.value()));
            } else if (!member.value().isBlank() && !member.name().endsWith("chemaLocation")) {
                members.add(member);
            }
        }
        if (members.isEmpty() && children.size() <= 1) {
            return new Node.Sequence(
                    element.line(),
                    children.values().stream().flatMap(List::stream).toList());
        }
        children.forEach((name, items) -> {
            Node first = items.get(0);
            members.add(new Node.Member(
                    first.line(), name, items.size() == 1 ? first : new Node.Sequence(first.line(), items)));
        });
        return new Node.Mapping(element.line(), members);
    }

    /** A class of its own, so that nothing else needs the module in order to load. */
    private static final class OptionalModule {

        static JsonParser open(String text) throws IOException {
            XmlFactory xml = new XmlFactory();
            xml.getXMLInputFactory().setProperty(XMLInputFactory.SUPPORT_DTD, false);
            xml.getXMLInputFactory().setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
            return xml.createParser(text.stripLeading());
        }

        private OptionalModule() {}
    }
}
