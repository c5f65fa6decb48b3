package io.sentinel.rule;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One value of a hot parameter that has a count of its own. It matches an argument that reads the same. */
public final class ParamFlowItem extends RulePart {

    private @Nullable String object;
    private @Nullable String classType;
    private @Nullable Integer count;

    public ParamFlowItem() {}

    /** An item for a string, a boxed primitive, an enum constant, or any object that its {@code toString} identifies. */
    public static ParamFlowItem newItem(Object value, int count) {
        return new ParamFlowItem()
                .setObject(value instanceof Enum<?> constant ? constant.name() : value.toString())
                .setClassType(
                        (value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass()).getName())
                .setCount(count);
    }

    /**
     * The value in its declared type.
     *
     * @throws IllegalArgumentException if the text is not one of that type
     */
    public Object value() {
        String text = Objects.requireNonNull(object, "object");
        return switch (Objects.requireNonNullElse(classType, "")) {
            case "int", "java.lang.Integer" -> Integer.valueOf(text);
            case "long", "java.lang.Long" -> Long.valueOf(text);
            case "double", "java.lang.Double" -> Double.valueOf(text);
            case "float", "java.lang.Float" -> Float.valueOf(text);
            case "short", "java.lang.Short" -> Short.valueOf(text);
            case "byte", "java.lang.Byte" -> Byte.valueOf(text);
            case "boolean", "java.lang.Boolean" -> parseBoolean(text);
            case "char", "java.lang.Character" -> parseCharacter(text);
            default -> text;
        };
    }

    private static boolean parseBoolean(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("Neither true nor false: " + text);
        }
        return Boolean.parseBoolean(text);
    }

    private static char parseCharacter(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("Not one character: " + text);
        }
        return text.charAt(0);
    }

    /** The value, as text. */
    public @Nullable String getObject() {
        return object;
    }

    public ParamFlowItem setObject(@Nullable String object) {
        this.object = object;
        return this;
    }

    /** A primitive's name or that of its wrapper class. With any other, the value is compared as text. */
    public @Nullable String getClassType() {
        return classType;
    }

    public ParamFlowItem setClassType(@Nullable String classType) {
        this.classType = classType;
        return this;
    }

    public @Nullable Integer getCount() {
        return count;
    }

    public ParamFlowItem setCount(@Nullable Integer count) {
        this.count = count;
        return this;
    }

    void check(Checks checks, String path) {
        checks.that(count != null && count >= 0, path + "count", count, "0 or more");
        checks.that(object != null, path + "object", null, "the value that this count is for");
        try {
            if (object != null) {
                value();
            }
        } catch (IllegalArgumentException e) {
            checks.that(false, path + "object", object, "a value of type " + classType);
        }
    }

    @Override
    Fields fields() {
        return new Fields().with("object", object).with("classType", classType).with("count", count);
    }

    ParamFlowItem duplicate() {
        return new ParamFlowItem().setObject(object).setClassType(classType).setCount(count);
    }
}
