package io.sentinel.spring.http;

import io.sentinel.Context;
import io.sentinel.spi.CallbackFaults;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;

/** Names the resource and the context of an inbound request. No client can add to the set of names. */
public final class RouteNames {

    /** The pattern that stands for every request without a route. The static-resource handler has it too. */
    public static final String UNMATCHED = "/**";

    private static final Set<String> METHODS =
            Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE");

    private final UrlCleaner cleaner;
    private final boolean withMethod;
    private final boolean withContextPath;
    private final boolean unifyContexts;
    private final TrailingSlashes slashes = new TrailingSlashes();
    private final CallbackFaults faults =
            new CallbackFaults(UrlCleaner.class, "The route keeps its pattern as its name");

    /** With {@code unifyContexts} an adapter's requests share a context name; otherwise each route has its own. */
    public RouteNames(UrlCleaner cleaner, boolean withMethod, boolean withContextPath, boolean unifyContexts) {
        this.cleaner = cleaner;
        this.withMethod = withMethod;
        this.withContextPath = withContextPath;
        this.unifyContexts = unifyContexts;
    }

    /**
     * The resource of a request, or null if it is not to be guarded.
     *
     * @param contextPath as the server is configured, never as the request spells it
     * @param pattern null if no route matched
     * @param handler what the route leads to
     */
    public @Nullable String resourceOf(
            String method, String contextPath, @Nullable String pattern, @Nullable Object handler) {
        if (isActuator(handler)) {
            return null;
        }
        String route =
                cleaned(pattern == null ? UNMATCHED : pattern.isEmpty() ? "/" : slashes.canonical(pattern, handler));
        if (route == null || route.isBlank()) {
            return null;
        }
        String path = withContextPath && !contextPath.isEmpty() ? contextPath + route : route;
        return withMethod ? methodName(method, handler) + ":" + path : path;
    }

    /** The resource of a login form, which Spring Security answers without a route; null if it is not to be guarded. */
    public @Nullable String loginResourceOf(String method, String contextPath, PathContainer path) {
        return resourceOf(method, contextPath, PathReadings.decoded(path), null);
    }

    /**
     * The patterns that narrow down which requests are guarded; none if all are.
     *
     * @throws IllegalArgumentException if one could match no path
     */
    public static List<String> narrowing(List<String> urlPatterns) {
        if (urlPatterns.contains("/**")) {
            return List.of();
        }
        for (String pattern : urlPatterns) {
            if (!pattern.startsWith("/")) {
                throw new IllegalArgumentException(
                        "The URL pattern is '" + pattern + "'; use one that starts with a slash, such as /api/**");
            }
        }
        return urlPatterns;
    }

    /** The context of a request to {@code resource}, which is its entrance. */
    public Context contextOf(String sharedName, String resource, @Nullable String origin) {
        return Context.of(unifyContexts ? sharedName : resource, resource, origin);
    }

    private @Nullable String cleaned(String pattern) {
        try {
            return cleaner.clean(pattern);
        } catch (Throwable fault) {
            faults.report(fault);
            return pattern;
        }
    }

    /**
     * A refused probe gets a busy instance restarted, and a refused scrape hides why. Endpoints are told by their
     * handler, because their paths can be moved anywhere.
     */
    private static boolean isActuator(@Nullable Object handler) {
        if (!(handler instanceof HandlerMethod endpoint)) {
            return false;
        }
        String type = endpoint.getBeanType().getName();
        return type.startsWith("org.springframework.boot.") && type.contains(".actuate.");
    }

    /** Spring answers HEAD by running the GET handler, so under a name of its own it would get round that one's rules. */
    private static String methodName(String method, @Nullable Object handler) {
        return method.equals("HEAD") && !isOnlyForHead(handler) ? "GET" : methodName(method);
    }

    /** The method as a name has it. A client can make up methods, so all but the standard ones are {@code OTHER}. */
    public static String methodName(String method) {
        return METHODS.contains(method) ? method : "OTHER";
    }

    private static boolean isOnlyForHead(@Nullable Object handler) {
        RequestMapping mapping =
                handler instanceof HandlerMethod annotated ? annotated.getMethodAnnotation(RequestMapping.class) : null;
        return mapping != null && Arrays.equals(mapping.method(), new RequestMethod[] {RequestMethod.HEAD});
    }
}
