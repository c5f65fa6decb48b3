package io.sentinel.spring.webflux;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.RequestParts;
import io.sentinel.spring.http.Users;
import java.net.URI;
import java.security.Principal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpCookie;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The parts of a reactive request that rules count by. It never touches the body. */
public record ExchangeParts(ServerWebExchange exchange) implements RequestParts {

    private static final String USER = ExchangeParts.class.getName();
    private static final Pattern PORT = Pattern.compile(":\\d*$");

    @Override
    public @Nullable String read(GatewayParamFlowItem.Part part, String name) {
        ServerHttpRequest request = exchange.getRequest();
        return switch (part) {
            case CLIENT_IP -> ForwardedClients.keyOf(exchange);
            case HOST -> hostOf(request.getURI());
            case HEADER -> request.getHeaders().getFirst(name);
            case URL_PARAM -> firstOf(request.getQueryParams().get(name));
            case COOKIE -> valueOf(request.getCookies().getFirst(name));
            case PATH_VARIABLE ->
                exchange.getAttributeOrDefault(
                                HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE, Map.<String, String>of())
                        .get(name);
        };
    }

    /**
     * Looks up the exchange's user, and says whether there is one. A rule cannot wait for that, so until this has been
     * done the request is anonymous to rules.
     */
    static Mono<Boolean> loadUser(ServerWebExchange exchange) {
        return exchange.getPrincipal()
                .mapNotNull(Users::authenticated)
                .doOnNext(user -> exchange.getAttributes().put(USER, user))
                .hasElement();
    }

    @Override
    public @Nullable String principal() {
        Principal user = exchange.getAttribute(USER);
        return user == null ? null : user.getName();
    }

    @Override
    public @Nullable String claim(String name) {
        return Users.claimOf(exchange.getAttribute(USER), name);
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        Object found = type.isInstance(exchange) ? exchange : exchange.getAttribute(USER);
        return type.isInstance(found) ? type.cast(found) : null;
    }

    /** {@code getHost} knows no name with an underscore, which would then escape its limit. */
    private static @Nullable String hostOf(URI uri) {
        String authority = uri.getAuthority();
        return authority == null
                ? null
                : PORT.matcher(authority).replaceFirst("").toLowerCase(Locale.ROOT);
    }

    /** A parameter without an equals sign is empty, not absent. */
    private static @Nullable String firstOf(@Nullable List<String> values) {
        return values == null ? null : Objects.toString(values.get(0), "");
    }

    private static @Nullable String valueOf(@Nullable HttpCookie cookie) {
        return cookie == null ? null : cookie.getValue();
    }
}
