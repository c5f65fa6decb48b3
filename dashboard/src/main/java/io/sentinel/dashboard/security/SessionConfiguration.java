package io.sentinel.dashboard.security;

import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.web.authentication.AuthenticationSuccessHandler;
import org.springframework.security.web.savedrequest.HttpSessionRequestCache;
import org.springframework.security.web.savedrequest.SavedRequest;
import org.springframework.session.config.SessionRepositoryCustomizer;
import org.springframework.session.jdbc.JdbcIndexedSessionRepository;

/** Sessions live in the database, so they outlast a restart and hold on every dashboard. */
@Configuration(proxyBeanMethods = false)
class SessionConfiguration {

    /** Anyone can start a session by opening the login page, so it is kept only briefly until they log in. */
    private static final Duration BEFORE_LOGIN = Duration.ofMinutes(10);

    @Bean
    SessionRepositoryCustomizer<JdbcIndexedSessionRepository> sessionTables() {
        return sessions -> {
            sessions.setDefaultMaxInactiveInterval(BEFORE_LOGIN);
            // Two requests of one browser may add the same attribute at once.
            sessions.setCreateSessionAttributeQuery(
                    "insert into spring_session_attributes values (?, ?, ?) on conflict do nothing");
        };
    }

    /** Returns to the page that was asked for by its path alone, as a proxy in front may have another scheme or host. */
    @Bean
    AuthenticationSuccessHandler afterLogin(@Value("${server.servlet.session.timeout}") Duration timeout) {
        return (request, response, login) -> {
            request.getSession().setMaxInactiveInterval((int) timeout.toSeconds());
            HttpSessionRequestCache pages = new HttpSessionRequestCache();
            SavedRequest wanted = pages.getRequest(request, response);
            pages.removeRequest(request, response);
            response.sendRedirect(
                    wanted == null
                            ? request.getContextPath() + "/"
                            : wanted.getRedirectUrl().replaceFirst("^\\w+://[^/]*/+", "/"));
        };
    }
}
