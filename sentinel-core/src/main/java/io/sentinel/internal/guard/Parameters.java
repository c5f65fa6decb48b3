package io.sentinel.internal.guard;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowArgument;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.BoundedRegex;
import io.sentinel.spi.Call;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the value that a hot-parameter rule counts a call by. */
final class Parameters {

    /** The one key of a gateway rule that has no {@code paramItem}. */
    private static final String WHOLE_RESOURCE = "";

    /** The one key of all calls whose value cannot be read. */
    static final String UNREADABLE = "(unreadable)";

    private Parameters() {}

    /** Reads the value from a call; null leaves the call unlimited. */
    static Function<Call, @Nullable Object> readerFor(ParamFlowRule rule) {
        GatewayParamFlowItem item = rule.getParamItem();
        if (item != null) {
            return readerFor(item);
        }
        Integer position = rule.getParamIdx();
        if (position == null) {
            return call -> WHOLE_RESOURCE;
        }
        int index = position;
        return call -> {
            int count = call.argumentCount();
            int at = index < 0 ? count + index : index;
            return at >= 0 && at < count ? call.argument(at) : null;
        };
    }

    private static Function<Call, @Nullable Object> readerFor(GatewayParamFlowItem item) {
        GatewayParamFlowItem.Part part = item.part();
        String name = Objects.requireNonNullElse(item.getFieldName(), "");
        Predicate<String> limited = matcherFor(item);
        return call -> {
            String value = call.request().read(part, name);
            return value != null && limited.test(value) ? value : null;
        };
    }

    private static Predicate<String> matcherFor(GatewayParamFlowItem item) {
        String pattern = item.getPattern();
        if (pattern == null || pattern.isEmpty()) {
            return value -> true;
        }
        return switch (item.match()) {
            case EXACT -> pattern::equals;
            case PREFIX -> value -> value.startsWith(pattern);
            case REGEX -> BoundedRegex.of(pattern);
            case CONTAINS -> value -> value.contains(pattern);
        };
    }

    static @Nullable Object keyOf(@Nullable Object value) {
        return !(value instanceof String) && value instanceof ParamFlowArgument argument
                ? argument.paramFlowKey()
                : value;
    }

    /** The key as text. A {@code toString} that throws must not turn a refusal into a fault, which would admit. */
    static String textOf(Object key) {
        try {
            return Objects.requireNonNullElse(key.toString(), "null");
        } catch (Throwable fault) {
            return key.getClass().getName();
        }
    }
}
