package io.sentinel.datasource;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value of a document in any syntax. Single values stay text until a field says what they are. */
sealed interface Node {

    int NO_LINE = 0;

    /** Counted from 1, or {@link #NO_LINE}. */
    int line();

    /** The value as a fault shows it. */
    String shown();

    default boolean isNull() {
        return this instanceof Scalar scalar && scalar.text() == null;
    }

    /** Null, or only spaces, which is how properties and XML leave a value out. */
    default boolean isBlank() {
        return this instanceof Scalar scalar
                && (scalar.text() == null || scalar.text().isBlank());
    }

    /** The items of a list, or else this value alone. */
    default List<Node> items() {
        return isBlank() ? List.of() : List.of(this);
    }

    record Scalar(int line, @Nullable String text) implements Node {
        @Override
        public String shown() {
            if (text == null) {
                return "missing";
            }
            return Texts.number(text) != null ? Texts.printable(text) : '"' + Texts.printable(text) + '"';
        }
    }

    /**
     * A list.
     *
     * @param keys the numbers under which properties gave the items, as they may be names; empty for a true list
     */
    record Sequence(int line, List<Node> items, List<String> keys) implements Node {
        Sequence(int line, List<Node> items) {
            this(line, items, List.of());
        }

        @Override
        public String shown() {
            return "a list";
        }
    }

    /** Keeps every member, so that a name that is given twice can be reported. */
    record Mapping(int line, List<Member> members) implements Node {
        @Override
        public String shown() {
            return "an object";
        }
    }

    record Member(int line, String name, Node value) {}
}
