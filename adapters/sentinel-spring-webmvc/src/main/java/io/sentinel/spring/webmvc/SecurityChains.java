package io.sentinel.spring.webmvc;

import io.sentinel.spring.http.FormLogins;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.AbstractAuthenticationProcessingFilter;
import org.springframework.security.web.authentication.UsernamePasswordAuthenticationFilter;
import org.springframework.security.web.authentication.ui.DefaultLoginPageGeneratingFilter;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.filter.CorsFilter;

/**
 * Adds two checks to each of Spring Security's filter chains: one at its start for the login form, and one between
 * authentication and authorization for the quotas that need the user. Declare it as a bean.
 */
public final class SecurityChains implements BeanPostProcessor {

    private static final String LOGIN_MATCHER = "requiresAuthenticationRequestMatcher";

    private final Supplier<FilterGuard> guard;
    private final Supplier<FormLogins> logins;

    /** Both are looked up when they are first needed, as a post-processor is made before other beans. */
    public SecurityChains(Supplier<FilterGuard> guard, Supplier<FormLogins> logins) {
        this.guard = SingletonSupplier.of(guard);
        this.logins = logins;
    }

    /** The CORS filters of the chain that would take the request. */
    public static Stream<CorsFilter> corsFiltersFor(HttpServletRequest request, ListableBeanFactory beans) {
        return beans.getBeanProvider(SecurityFilterChain.class)
                .orderedStream()
                .filter(chain -> chain.matches(request))
                .limit(1)
                .flatMap(chain -> chain.getFilters().stream())
                .filter(CorsFilter.class::isInstance)
                .map(CorsFilter.class::cast);
    }

    /** This comes before initialization, in which Spring Security gives the chain its bean's name. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (!(bean instanceof DefaultSecurityFilterChain chain)) {
            return bean;
        }
        List<Filter> filters = new ArrayList<>(chain.getFilters());
        List<RequestMatcher> forms = new ArrayList<>();
        filters.forEach(filter -> addForm(filter, forms));
        filters.add(startOfAuthorization(filters), new SentinelUserQuotaFilter(guard));
        if (!forms.isEmpty()) {
            filters.add(0, new SentinelLoginFilter(guard, forms));
        }
        return new DefaultSecurityFilterChain(chain.getRequestMatcher(), filters);
    }

    /** A chain without the usual filter may have an older or custom one, which follows the translation of exceptions. */
    private static int startOfAuthorization(List<Filter> filters) {
        int start = filters.size();
        for (int i = 0; i < filters.size(); i++) {
            if (filters.get(i) instanceof AuthorizationFilter) {
                return i;
            }
            if (filters.get(i) instanceof ExceptionTranslationFilter) {
                start = i + 1;
            }
        }
        return start;
    }

    private void addForm(Filter filter, List<RequestMatcher> forms) {
        if (filter instanceof UsernamePasswordAuthenticationFilter) {
            RequestMatcher submission = FormLogins.setting(filter, LOGIN_MATCHER, RequestMatcher.class);
            if (submission != null) {
                forms.add(submission);
                logins.get().add(submission);
            }
        } else if (filter instanceof DefaultLoginPageGeneratingFilter generated) {
            String page = generated.getLoginPageUrl();
            if (page != null) {
                forms.add(request -> request.getMethod().equals("GET")
                        && request.getRequestURI().equals(request.getContextPath() + page));
                logins.get().add(page);
            }
        }
    }

    /** Spring Security lists a chain's filters by their simple names, so these two say whose they are. */
    private record SentinelLoginFilter(Supplier<FilterGuard> guard, List<RequestMatcher> forms) implements Filter {

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            HttpServletRequest http = (HttpServletRequest) request;
            if (!isLogin(http) || guard.get().admitLogin(http, (HttpServletResponse) response)) {
                chain.doFilter(request, response);
            }
        }

        private boolean isLogin(HttpServletRequest request) {
            if (request.getDispatcherType() == DispatcherType.REQUEST) {
                for (RequestMatcher form : forms) {
                    if (form.matches(request)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    /**
     * A request without a user may still get one from a later filter of the application's. It is checked after those, or
     * here if authorization rejects it.
     */
    private record SentinelUserQuotaFilter(Supplier<FilterGuard> guard) implements Filter {

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            HttpServletRequest http = (HttpServletRequest) request;
            if (guard.get().isReadyForUserQuotas(http) && !admit(http, response)) {
                return;
            }
            try {
                chain.doFilter(request, response);
            } catch (AccessDeniedException | AuthenticationException rejection) {
                if (admit(http, response)) {
                    throw rejection;
                }
            }
        }

        private boolean admit(HttpServletRequest request, ServletResponse response) {
            return guard.get().admitAfterAuthentication(request, (HttpServletResponse) response);
        }
    }

    /** Keeps the field that is read in a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            ReflectionUtils.doWithLocalFields(AbstractAuthenticationProcessingFilter.class, field -> {
                if (field.getName().equals(LOGIN_MATCHER)) {
                    hints.reflection().registerField(field);
                }
            });
        }
    }
}
