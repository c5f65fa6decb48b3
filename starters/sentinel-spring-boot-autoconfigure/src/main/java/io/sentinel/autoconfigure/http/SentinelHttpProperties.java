package io.sentinel.autoconfigure.http;

import io.sentinel.block.BlockException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings that the HTTP adapters share.
 *
 * @param httpMethodSpecify Whether the name of a route starts with the request's method, as in GET:/orders.
 * @param webContextUnify Whether all requests share one context in the call tree. Chain rules match routes either way.
 * @param blockPage URL that refused web requests are redirected to. A handler bean takes its place.
 * @param filter Which requests are guarded, and when.
 * @param http Origins, names and refusals.
 */
@ConfigurationProperties("spring.cloud.sentinel")
public record SentinelHttpProperties(
        @DefaultValue("false") boolean httpMethodSpecify,
        @DefaultValue("true") boolean webContextUnify,
        @Nullable String blockPage,
        @DefaultValue Filter filter,
        @DefaultValue Http http) {

    /**
     * The keys under {@code filter}.
     *
     * @param enabled Whether Spring MVC and WebFlux routes are guarded.
     * @param order Position of the guard among the application's Spring MVC interceptors. It is first by default.
     * @param urlPatterns Paths of the Spring MVC and WebFlux requests that are guarded.
     */
    public record Filter(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("-2147483648") int order,
            @DefaultValue("/**") List<String> urlPatterns) {}

    /**
     * The keys under {@code http}.
     *
     * @param originHeader Request header that names the caller. An origin parser bean takes its place.
     * @param includeContextPath Whether the name of a route includes the server's context path.
     * @param status Status of a refusal, from 400 to 599, by kind of rule: flow, degrade, param-flow, system, authority,
     *     quota or custom. It is 403 for authority rules and 429 for the rest unless set here.
     * @param rateLimitHeaders Whether a refusal tells the client its limit, in the RateLimit and RateLimit-Policy headers.
     *     Quotas have their own setting.
     * @param trustedProxies Addresses or networks of the proxies in front of the application that are not on a private
     *     network, such as 203.0.113.0/24.
     * @param clientAddressHeader Header in which the proxies give the client's address. By default it is
     *     X-Forwarded-For, or Forwarded for a request without that.
     */
    public record Http(
            @Nullable String originHeader,
            @DefaultValue("true") boolean includeContextPath,
            @DefaultValue Map<BlockException.Kind, Integer> status,
            @DefaultValue("false") boolean rateLimitHeaders,
            @DefaultValue List<String> trustedProxies,
            @Nullable String clientAddressHeader) {

        /** A blank header is none, so each of the two is either null or a name. */
        public Http {
            originHeader = originHeader == null || originHeader.isBlank() ? null : originHeader.strip();
            clientAddressHeader =
                    clientAddressHeader == null || clientAddressHeader.isBlank() ? null : clientAddressHeader.strip();
        }
    }
}
