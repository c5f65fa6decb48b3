package io.sentinel.rule;

import static io.sentinel.rule.FieldType.INT;
import static io.sentinel.rule.FieldType.TEXT;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One value of a hot parameter that has a count of its own. It matches an argument that reads the same. */
public final class ParamFlowItem extends RuleBean {

    static final FieldTable<ParamFlowItem> FIELDS =
            new FieldTable<>("an item of paramFlowItemList", ParamFlowItem::new).knownToAlibaba();

    static {
        FieldType<String> types = FieldType.<String>of(FieldType.Kind.CLASS_NAME)
                .offering("java.lang.String", "int", "long", "double", "float", "short", "byte", "boolean", "char");
        FIELDS.add("object", TEXT, r -> r.object, ParamFlowItem::setObject)
                .must(r -> r.object != null, "the value that this count is for")
                .check(ParamFlowItem::checkType);
        FIELDS.add("classType", types, r -> r.classType, ParamFlowItem::setClassType);
        FIELDS.add("count", INT.atLeast(0), r -> r.count, ParamFlowItem::setCount)
                .label("ownCount")
                .required("0 or more");
    }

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

    private @Nullable String checkType() {
        try {
            value();
            return null;
        } catch (IllegalArgumentException e) {
            return "a value of type " + classType;
        }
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

    @Override
    FieldTable<ParamFlowItem> table() {
        return FIELDS;
    }
}
