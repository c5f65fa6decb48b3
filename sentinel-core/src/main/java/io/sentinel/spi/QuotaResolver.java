package io.sentinel.spi;

import org.jspecify.annotations.Nullable;

/**
 * Finds a caller's key or plan for a quota whose {@code per} or {@code plan-from} is {@code bean:<name>}. It is asked on
 * every call that the quota covers, from many threads at once, and must not block.
 *
 * <pre>{@code
 * QuotaResolver plans = call -> accounts.planOf(call.request().principal());
 * }</pre>
 */
@FunctionalInterface
public interface QuotaResolver {

    /** The key or the plan's name. Null, an empty text and an exception all mean that the call has none. */
    @Nullable
    String resolve(Call call);
}
