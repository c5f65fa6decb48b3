package io.sentinel.cloud.feign;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * The fallback of every Feign client that declares neither a {@code fallback} nor a {@code fallbackFactory}. Declare it
 * as a bean. One in a client's own {@code configuration} takes its place for that client.
 *
 * <pre>{@code
 * (method, args, cause) -> method.getReturnType() == Result.class ? Result.failed("Try later") : null
 * }</pre>
 */
@FunctionalInterface
public interface DefaultFeignFallback {

    /**
     * Answers a call that was refused or failed. It runs on the caller's thread, and what it throws reaches the caller.
     *
     * @param method the method of the client's interface
     * @param args the call's arguments; empty if it has none
     * @param cause the {@code BlockException}, or what Feign threw
     * @return an instance of the method's return type. With null or anything else the caller gets the exception, so an
     *     answer that is meant for other methods never hides the failure of this one.
     */
    @Nullable
    Object answer(Method method, @Nullable Object[] args, Exception cause) throws Exception;
}
