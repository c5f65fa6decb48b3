package io.sentinel.spi;

import io.sentinel.rule.GatewayParamFlowItem;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a web request that rules can count by. It is asked only for parts that a rule names. */
@FunctionalInterface
public interface RequestParts {

    /** For a call that is not a web request. */
    RequestParts NONE = (part, name) -> null;

    /** The part's first value, or null if the request has none. {@code name} is empty for the address and the host. */
    @Nullable
    String read(GatewayParamFlowItem.Part part, String name);

    /** The name of the authenticated user; null for an anonymous caller. */
    default @Nullable String principal() {
        return null;
    }

    /** A claim of the authenticated user's token, as text; null if there is none. */
    default @Nullable String claim(String name) {
        return null;
    }

    /** The framework's own object of that type, such as its request, for a {@link QuotaResolver}; null if there is none. */
    default <T> @Nullable T unwrap(Class<T> type) {
        return null;
    }
}
