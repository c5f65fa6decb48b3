package io.sentinel.dashboard.security;

import io.sentinel.dashboard.DashboardProperties;
import io.sentinel.dashboard.storage.Texts;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserService;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizationRequestRedirectFilter;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.web.authentication.AuthenticationSuccessHandler;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Sign-in through an OpenID Connect provider, with the role taken from a claim. */
@Component
final class OpenId {

    /** An open page keeps its session alive, so this is what ends the access of someone whom the provider has dropped. */
    static final Duration LONGEST_SESSION = Duration.ofHours(12);

    private static final Log LOG = LogFactory.getLog(OpenId.class);
    private static final String ID = "oidc";
    private static final String NO_ROLE = "no_role";

    /** The width of the column in which a session's owner is stored. */
    private static final int MAX_NAME_LENGTH = 256;

    private final DashboardProperties.Oidc settings;
    private final Clock clock;

    OpenId(DashboardProperties properties, Clock clock) {
        this.settings = properties.auth().oidc();
        this.clock = clock;
    }

    /** The provider is first asked at the first sign-in, so that the dashboard starts while it is down. */
    void addTo(HttpSecurity http, AuthenticationSuccessHandler success) {
        if (!settings.enabled()) {
            return;
        }
        Supplier<ClientRegistration> registration = SingletonSupplier.of(this::discover)::obtain;
        OidcUserService users = new OidcUserService();
        http.oauth2Login(login -> login.loginPage("/login")
                .clientRegistrationRepository(id -> id.equals(ID) ? registration.get() : null)
                .userInfoEndpoint(info -> info.oidcUserService(request -> admit(users.loadUser(request))))
                .successHandler(success)
                .failureHandler(OpenId::backToLogin)
                .withObjectPostProcessor(new ObjectPostProcessor<OAuth2AuthorizationRequestRedirectFilter>() {
                    @Override
                    public <F extends OAuth2AuthorizationRequestRedirectFilter> F postProcess(F filter) {
                        filter.setAuthenticationFailureHandler(OpenId::backToLogin);
                        return filter;
                    }
                }));
    }

    private ClientRegistration discover() {
        String base = settings.dashboardUrl().isEmpty()
                ? "{baseUrl}"
                : StringUtils.trimTrailingCharacter(settings.dashboardUrl(), '/');
        return ClientRegistrations.fromOidcIssuerLocation(settings.issuer())
                .registrationId(ID)
                .clientId(settings.clientId())
                .clientSecret(settings.clientSecret())
                .scope(Stream.concat(Stream.of("openid"), settings.scopes().stream())
                        .distinct()
                        .toList())
                .redirectUri(base + "/login/oauth2/code/" + ID)
                .build();
    }

    private OidcUser admit(OidcUser user) {
        Object claim = claim(user.getClaims(), settings.rolesClaim());
        Collection<?> roles = claim instanceof Collection<?> several ? several : List.of(Objects.toString(claim, ""));
        if (!roles.contains(settings.adminRole()) && !roles.contains(settings.viewerRole())) {
            throw new OAuth2AuthenticationException(NO_ROLE);
        }
        String name = Stream.of("preferred_username", "email", "sub")
                .map(user::getClaimAsString)
                .filter(StringUtils::hasText)
                .findFirst()
                .orElseThrow();
        return new Person(
                user,
                Texts.storable(name, MAX_NAME_LENGTH),
                Role.of(roles.contains(settings.adminRole())),
                terms(),
                clock.instant());
    }

    /** A claim's own name may hold dots, as a URL does. Otherwise they lead into objects: {@code realm_access.roles}. */
    private static @Nullable Object claim(Map<?, ?> claims, String path) {
        int dot = path.indexOf('.');
        if (claims.containsKey(path) || dot < 0) {
            return claims.get(path);
        }
        return claims.get(path.substring(0, dot)) instanceof Map<?, ?> inner
                ? claim(inner, path.substring(dot + 1))
                : null;
    }

    /** Whether this person signed in lately, and under the settings that hold now. */
    boolean isCurrent(Person person) {
        return person.terms.equals(terms()) && clock.instant().isBefore(person.signedIn.plus(LONGEST_SESSION));
    }

    private String terms() {
        return String.join(
                "\n",
                settings.issuer(),
                settings.clientId(),
                settings.rolesClaim(),
                settings.adminRole(),
                settings.viewerRole());
    }

    private static void backToLogin(
            HttpServletRequest request, HttpServletResponse response, AuthenticationException failure)
            throws IOException {
        boolean noRole = failure instanceof OAuth2AuthenticationException oauth
                && NO_ROLE.equals(oauth.getError().getErrorCode());
        if (!noRole) {
            // The reason may quote the request.
            String reason = Texts.storable(
                    NestedExceptionUtils.getMostSpecificCause(failure).toString(), 500);
            LOG.warn("A sign-in through OpenID Connect failed: " + reason.replaceAll("\\p{Cc}", " "));
        }
        response.sendRedirect(request.getContextPath() + (noRole ? "/login?role" : "/login?provider"));
    }

    /** Whoever has signed in through the provider. A session stores it. */
    static final class Person extends DefaultOidcUser {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final String terms;
        private final Instant signedIn;

        Person(OidcUser user, String name, Role role, String terms, Instant signedIn) {
            super(role.authorities(), user.getIdToken(), user.getUserInfo());
            this.name = name;
            this.terms = terms;
            this.signedIn = signedIn;
        }

        @Override
        public String getName() {
            return name;
        }
    }
}
