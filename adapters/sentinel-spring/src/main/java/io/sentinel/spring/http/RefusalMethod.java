package io.sentinel.spring.http;

import io.sentinel.block.BlockException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.MediaType;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * For adapters: an {@code @ExceptionHandler} method that names {@link BlockException} or a subclass.
 *
 * @param produces the media types that it declares, if any
 */
public record RefusalMethod(Method method, Set<MediaType> produces) {

    /** Exception handlers have had media types since Spring 6.2. */
    private static final boolean BY_MEDIA_TYPE = ClassUtils.isPresent(
            "org.springframework.web.method.annotation.ExceptionHandlerMappingInfo",
            ExceptionHandlerMethodResolver.class.getClassLoader());

    /** The method that Spring would choose for the refusal, or null if there is none or it is a catch-all. */
    public static @Nullable RefusalMethod in(
            ExceptionHandlerMethodResolver declared, Exception refusal, List<MediaType> accepted) {
        if (BY_MEDIA_TYPE) {
            return Negotiation.select(declared, refusal, accepted);
        }
        Method best = declared.resolveMethodByThrowable(refusal);
        return best != null && namesRefusals(best) ? new RefusalMethod(best, Set.of()) : null;
    }

    private static boolean namesRefusals(Method method) {
        ExceptionHandler handler = AnnotatedElementUtils.findMergedAnnotation(method, ExceptionHandler.class);
        Class<?>[] named =
                handler == null || handler.value().length == 0 ? method.getParameterTypes() : handler.value();
        return Arrays.stream(named).anyMatch(BlockException.class::isAssignableFrom);
    }

    /** A class of its own, which Spring 6.1 never loads. */
    private static final class Negotiation {

        static @Nullable RefusalMethod select(
                ExceptionHandlerMethodResolver declared, Exception refusal, List<MediaType> accepted) {
            for (MediaType type : accepted) {
                ExceptionHandlerMappingInfo best = declared.resolveExceptionMapping(refusal, type);
                if (best != null && namesRefusals(best.getHandlerMethod())) {
                    return new RefusalMethod(best.getHandlerMethod(), best.getProducibleTypes());
                }
            }
            return null;
        }
    }
}
