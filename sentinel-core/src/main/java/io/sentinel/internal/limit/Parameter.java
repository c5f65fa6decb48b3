package io.sentinel.internal.limit;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowArgument;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.spi.BoundedRegex;
import io.sentinel.spi.Call;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a hot-parameter or gateway rule counts a call by: a part of the web request if {@code part} is set, else the
 * argument at {@code index}, else nothing, which gives the resource one limit.
 *
 * @param name that of the header, query parameter, cookie or path variable
 * @param pattern limits only the values that match it
 */
record Parameter(
        @Nullable Integer index,
        GatewayParamFlowItem.@Nullable Part part,
        @Nullable String name,
        GatewayParamFlowItem.Match match,
        @Nullable String pattern) {

    private static final String WHOLE_RESOURCE = "";

    static Parameter of(ParamFlowRule rule) {
        GatewayParamFlowItem item = rule.getParamItem();
        return item == null
                ? new Parameter(rule.getParamIdx(), null, null, GatewayParamFlowItem.Match.EXACT, null)
                : new Parameter(null, item.part(), item.getFieldName(), item.match(), item.getPattern());
    }

    /** The parameter as the name of a shared counter has it. */
    @SuppressWarnings("EnumOrdinal") // The constants are in the order of their codes.
    String sharedName() {
        return String.valueOf(part == null ? index : Arrays.asList(part.ordinal(), name, match.ordinal(), pattern));
    }

    /** Whether it is a part of the request that no pattern narrows, so that leaving it out would be a way round. */
    boolean limitsEveryRequest() {
        return part != null && (pattern == null || pattern.isEmpty());
    }

    /** Reads the value from a call; null leaves the call unlimited. */
    Function<Call, @Nullable Object> reader() {
        if (part != null) {
            return readerOf(part, Objects.requireNonNullElse(name, ""), matcher());
        }
        if (index == null) {
            return call -> WHOLE_RESOURCE;
        }
        int position = index;
        return call -> {
            int count = call.argumentCount();
            int at = position < 0 ? count + position : position;
            return at >= 0 && at < count ? call.argument(at) : null;
        };
    }

    private static Function<Call, @Nullable Object> readerOf(
            GatewayParamFlowItem.Part part, String name, Predicate<String> limited) {
        return call -> {
            String value = call.request().read(part, name);
            return value != null && limited.test(value) ? value : null;
        };
    }

    private Predicate<String> matcher() {
        String pattern = this.pattern;
        if (pattern == null || pattern.isEmpty()) {
            return value -> true;
        }
        return switch (match) {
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
