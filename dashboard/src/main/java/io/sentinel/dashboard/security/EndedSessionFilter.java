package io.sentinel.dashboard.security;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.authentication.logout.SecurityContextLogoutHandler;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Ends a session whose account has been removed or changed. Checking at each request also covers a change of the
 * settings, and a login that was under way during the change, both of which deleting sessions would miss.
 */
final class EndedSessionFilter extends OncePerRequestFilter {

    private final Accounts accounts;
    private final OpenId openId;

    EndedSessionFilter(Accounts accounts, OpenId openId) {
        this.accounts = accounts;
        this.openId = openId;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Authentication login = SecurityContextHolder.getContext().getAuthentication();
        if (login != null && !isCurrent(login)) {
            new SecurityContextLogoutHandler().logout(request, response, login);
        }
        chain.doFilter(request, response);
    }

    private boolean isCurrent(Authentication login) {
        return login.getPrincipal() instanceof Accounts.Holder holder
                ? accounts.isCurrent(holder)
                : login.getPrincipal() instanceof OpenId.Person person && openId.isCurrent(person);
    }
}
