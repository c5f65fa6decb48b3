package io.sentinel.datasource;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads JSON as people write it, and the tokens of any other Jackson parser. */
final class JsonSyntax {

    // Unknown escapes stay errors: forgiving them would turn the regex \d into d.
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_YAML_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
                    JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private static final Pattern PARSER_SETTINGS = Pattern.compile("Source: [^;]*; |,? from `[^`]*`");

    private final JsonParser parser;
    private final Budget budget = new Budget();

    JsonSyntax(JsonParser parser) {
        this.parser = parser;
    }

    static void parse(String text, DocumentReader<?> rules) {
        try (JsonParser parser = JSON.createParser(text)) {
            new JsonSyntax(parser).document(rules);
        } catch (IOException e) {
            throw unreadable(RuleFormat.JSON, e);
        }
    }

    private void document(DocumentReader<?> rules) throws IOException {
        JsonToken first = parser.nextToken();
        if (first == JsonToken.START_ARRAY) {
            rules.closedList();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                rules.rule(value(2));
            }
        } else if (first != null) {
            rules.root(value(1));
        }
        if (parser.nextToken() != null) {
            throw new Unreadable(line(), "more follows the end of the document; put all the rules in one [ ] list");
        }
    }

    /** The value that starts at the current token. */
    Node value(int depth) throws IOException {
        int line = line();
        budget.spend(1, depth, line);
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<Node> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(depth + 1));
            }
            return new Node.Sequence(line, items);
        }
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            List<Node.Member> members = new ArrayList<>();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                int nameLine = line();
                String name = parser.currentName();
                parser.nextToken();
                members.add(new Node.Member(nameLine, name, value(depth + 1)));
            }
            return new Node.Mapping(line, members);
        }
        return new Node.Scalar(line, parser.hasToken(JsonToken.VALUE_NULL) ? null : parser.getText());
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }

    static Unreadable unreadable(RuleFormat format, IOException failure) {
        int line = Node.NO_LINE;
        String problem = failure.getMessage();
        if (failure instanceof JsonProcessingException parsing) {
            JsonLocation location = parsing.getLocation();
            line = location == null ? Node.NO_LINE : location.getLineNr();
            problem = parsing.getOriginalMessage();
        }
        String plain = PARSER_SETTINGS.matcher(String.valueOf(problem)).replaceAll("");
        return new Unreadable(line, "this is not valid " + format + ": " + plain);
    }
}
