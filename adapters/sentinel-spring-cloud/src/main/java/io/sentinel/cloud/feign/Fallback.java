package io.sentinel.cloud.feign;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Answers one client's calls that were refused or failed. */
interface Fallback {

    /** Throws {@code cause} if it has no answer. */
    @Nullable
    Object answer(Method method, @Nullable Object[] args, Exception cause) throws Throwable;
}
