package io.sentinel.datasource;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Reads YAML from the parser's events. That takes one rule at a time into memory, builds no object that a tag names,
 * and keeps {@code no} and {@code 010} as they were typed. The documents of a stream add up.
 */
final class YamlSyntax {

    /** The parser's time grows with the square of a token's length. */
    static final int LONGEST_LINE = 100_000;

    /** A repeated text costs work in proportion to its length, so it counts as several values. */
    private static final int CHARACTERS_PER_VALUE = 16;

    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

    private final Parser parser;
    private final Budget budget = new Budget();
    private final Map<String, Node> anchors = new HashMap<>();

    private YamlSyntax(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        parser = new ParserImpl(new StreamReader(text), options);
    }

    static void parse(String text, DocumentReader<?> rules) {
        long shortLines =
                text.lines().takeWhile(line -> line.length() <= LONGEST_LINE).count();
        if (shortLines < text.lines().count()) {
            throw new Unreadable(
                    (int) shortLines + 1,
                    "the line is longer than " + LONGEST_LINE + " characters; break it, or use JSON");
        }
        try {
            new YamlSyntax(text).stream(rules);
        } catch (MarkedYAMLException e) {
            Mark mark = e.getContextMark() != null && isAboutItsStart(e) ? e.getContextMark() : e.getProblemMark();
            String context = e.getContext() == null ? "" : e.getContext() + ", ";
            throw new Unreadable(mark.getLine() + 1, "this is not valid YAML: " + context + e.getProblem());
        } catch (YAMLException e) {
            throw new Unreadable(Node.NO_LINE, "this is not valid YAML: " + e.getMessage());
        }
    }

    /** A token that never ends is noticed lines after the mistake. */
    private static boolean isAboutItsStart(MarkedYAMLException e) {
        return String.valueOf(e.getContext()).startsWith("while scanning");
    }

    private void stream(DocumentReader<?> rules) {
        parser.getEvent();
        while (skip(Event.ID.DocumentStart)) {
            if (skip(Event.ID.SequenceStart)) {
                if (parser.checkEvent(Event.ID.SequenceEnd)) {
                    rules.closedList();
                }
                while (!skip(Event.ID.SequenceEnd)) {
                    rules.rule(value(2));
                }
            } else {
                rules.root(value(1));
            }
            parser.getEvent();
        }
    }

    private boolean skip(Event.ID id) {
        return parser.checkEvent(id) && parser.getEvent() != null;
    }

    private Node value(int depth) {
        NodeEvent event = (NodeEvent) parser.getEvent();
        int line = event.getStartMark().getLine() + 1;
        if (event instanceof AliasEvent) {
            Node anchored = anchors.get(event.getAnchor());
            if (anchored == null) {
                throw new Unreadable(line, "*" + event.getAnchor() + " names no anchor; put text like this in quotes");
            }
            repeat(anchored, depth, line);
            return anchored;
        }
        budget.spend(1, depth, line);
        Node node;
        if (event instanceof ScalarEvent scalar) {
            node = scalar(scalar, line);
        } else if (event instanceof MappingStartEvent start) {
            node = mapping(start.isFlow(), depth, line);
        } else {
            List<Node> items = new ArrayList<>();
            while (!skip(Event.ID.SequenceEnd)) {
                items.add(value(depth + 1));
            }
            node = new Node.Sequence(line, items);
        }
        if (event.getAnchor() != null) {
            anchors.put(event.getAnchor(), node);
        }
        return node;
    }

    private void repeat(Node node, int depth, int line) {
        String text = node instanceof Node.Scalar scalar ? scalar.text() : null;
        budget.spend(text == null ? 1 : 1 + text.length() / CHARACTERS_PER_VALUE, depth, line);
        if (node instanceof Node.Sequence list) {
            list.items().forEach(item -> repeat(item, depth + 1, line));
        } else if (node instanceof Node.Mapping object) {
            for (Node.Member member : object.members()) {
                budget.spend(member.name().length() / CHARACTERS_PER_VALUE, depth, line);
                repeat(member.value(), depth + 1, line);
            }
        }
    }

    private static Node scalar(ScalarEvent event, int line) {
        String tag = event.getTag();
        if (tag != null && tag.startsWith("!")) {
            throw new Unreadable(line, tag + " is read as a YAML tag; put text like this in quotes");
        }
        boolean isNull = tag == null ? event.isPlain() && NULLS.contains(event.getValue()) : tag.endsWith(":null");
        return new Node.Scalar(line, isNull ? null : event.getValue());
    }

    private Node mapping(boolean inBraces, int depth, int line) {
        List<Node.Member> members = new ArrayList<>();
        List<Node> merged = new ArrayList<>();
        while (!skip(Event.ID.MappingEnd)) {
            if (!(parser.getEvent() instanceof ScalarEvent key)) {
                throw new Unreadable(line, "a field's name is not text; put a value that starts with { or [ in quotes");
            }
            int keyLine = key.getStartMark().getLine() + 1;
            if (inBraces && parser.peekEvent() instanceof ScalarEvent next && isEmpty(next)) {
                // In {limitApp: a,b} and {count: 1,000} the comma ends the value, and the rest would be lost.
                throw new Unreadable(
                        keyLine,
                        '"' + key.getValue() + "\" is read as a field with no value; between { and },"
                                + " put text with a comma in quotes, and a space after each colon");
            }
            Node value = value(depth + 1);
            if (key.getValue().equals("<<")) {
                merged.addAll(value.items());
            } else {
                members.add(new Node.Member(keyLine, key.getValue(), value));
            }
        }
        if (!merged.isEmpty()) {
            merge(merged, members, line);
        }
        return new Node.Mapping(line, members);
    }

    private static boolean isEmpty(ScalarEvent scalar) {
        return scalar.isPlain() && scalar.getValue().isEmpty();
    }

    /** A merge key adds the members that are not there yet. */
    private static void merge(List<Node> merged, List<Node.Member> members, int line) {
        Set<String> present = new HashSet<>();
        members.forEach(member -> present.add(Texts.key(member.name())));
        for (Node node : merged) {
            if (!(node instanceof Node.Mapping defaults)) {
                throw new Unreadable(line, "<< is " + node.shown() + "; use the alias of an object");
            }
            List<Node.Member> added = defaults.members().stream()
                    .filter(member -> !present.contains(Texts.key(member.name())))
                    .toList();
            members.addAll(added);
            added.forEach(member -> present.add(Texts.key(member.name())));
        }
    }
}
