package io.sentinel.spring.http;

import java.security.Principal;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.util.ClassUtils;

/** For adapters: reads a request's user. Spring Security is optional, so only the nested classes name its types. */
public final class Users {

    private static final boolean SECURITY = isPresent("org.springframework.security.core.Authentication");
    private static final boolean OAUTH2 = isPresent("org.springframework.security.oauth2.core.ClaimAccessor");

    private Users() {}

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, Users.class.getClassLoader());
    }

    /** The principal, unless it only stands for a caller who has not logged in. */
    public static @Nullable Principal authenticated(@Nullable Principal principal) {
        return SECURITY && Security.isAnonymous(principal) ? null : principal;
    }

    /** The user whom Spring Security has authenticated on this thread, if any. */
    public static @Nullable Principal onThisThread() {
        return SECURITY ? authenticated(Security.current()) : null;
    }

    /**
     * A claim of the user's JWT, opaque token or OAuth 2.0 login. Dots lead into a nested object, unless a claim has the
     * whole name. A list gives its first value.
     */
    public static @Nullable String claimOf(@Nullable Principal user, String name) {
        Object value = OAUTH2 ? find(OAuth2.claimsOf(user), name) : null;
        if (value instanceof Collection<?> values) {
            value = values.isEmpty() ? null : values.iterator().next();
        }
        return value == null ? null : value.toString();
    }

    private static @Nullable Object find(Map<?, ?> claims, String name) {
        Object whole = claims.get(name);
        int dot = name.indexOf('.');
        return whole == null && dot > 0 && claims.get(name.substring(0, dot)) instanceof Map<?, ?> nested
                ? find(nested, name.substring(dot + 1))
                : whole;
    }

    private static final class Security {

        static boolean isAnonymous(@Nullable Principal principal) {
            return principal instanceof Authentication user
                    && (user instanceof AnonymousAuthenticationToken || !user.isAuthenticated());
        }

        static @Nullable Principal current() {
            return SecurityContextHolder.getContext().getAuthentication();
        }
    }

    private static final class OAuth2 {

        /** An application that makes its own principal from a JWT usually keeps the token as the credentials. */
        static Map<String, Object> claimsOf(@Nullable Principal user) {
            if (!(user instanceof Authentication authentication)) {
                return Map.of();
            }
            if (authentication.getPrincipal() instanceof OAuth2AuthenticatedPrincipal principal) {
                return principal.getAttributes();
            }
            if (authentication.getPrincipal() instanceof ClaimAccessor token) {
                return token.getClaims();
            }
            return authentication.getCredentials() instanceof ClaimAccessor token ? token.getClaims() : Map.of();
        }
    }
}
