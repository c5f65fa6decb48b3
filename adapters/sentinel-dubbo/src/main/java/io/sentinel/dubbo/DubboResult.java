package io.sentinel.dubbo;

import org.jspecify.annotations.Nullable;

/**
 * How a Dubbo call ended.
 *
 * @param resource the method's resource, or the interface's if the method has none
 * @param inbound whether this is the provider's side of the call
 * @param value what the method returned or its future held; null for a stream
 * @param error what the method threw, or what went wrong on the way
 */
public record DubboResult(
        String resource,
        boolean inbound,
        @Nullable Object value,
        @Nullable Throwable error) {}
