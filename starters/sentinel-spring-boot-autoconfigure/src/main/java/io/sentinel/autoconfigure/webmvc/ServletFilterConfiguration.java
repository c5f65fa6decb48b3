package io.sentinel.autoconfigure.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.http.PathQuotaConfiguration;
import io.sentinel.spring.http.FormLogins;
import io.sentinel.spring.http.PathQuotas;
import io.sentinel.spring.webmvc.FilterGuard;
import io.sentinel.spring.webmvc.QuotaFilter;
import io.sentinel.spring.webmvc.RefusalCors;
import io.sentinel.spring.webmvc.RouteGuard;
import io.sentinel.spring.webmvc.SecurityChains;
import io.sentinel.spring.webmvc.SentinelExceptionResolver;
import io.sentinel.spring.webmvc.UserQuotaFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerMapping;

/** The checks that are made in servlet filters: quotas, and rules on Spring Security's login form. */
@Configuration(proxyBeanMethods = false)
@Import(PathQuotaConfiguration.class)
class ServletFilterConfiguration {

    private static final int SECURITY_ORDER = -100;

    @Bean
    FilterGuard sentinelFilterGuard(
            Sentinel sentinel,
            PathQuotas quotas,
            RouteGuard routes,
            SentinelExceptionResolver refusals,
            ListableBeanFactory beans) {
        return new FilterGuard(
                sentinel, quotas, routes, new RefusalCors(request -> corsFiltersFor(request, beans)), refusals);
    }

    private static List<CorsFilter> corsFiltersFor(HttpServletRequest request, ListableBeanFactory beans) {
        List<CorsFilter> filters = new ArrayList<>();
        if (beans.containsBean("sentinelSecurityChains")) {
            SecurityChains.corsFiltersFor(request, beans).forEach(filters::add);
        }
        for (FilterRegistrationBean<?> registration : beans.getBeanProvider(FilterRegistrationBean.class)) {
            if (registration.isEnabled() && registration.getFilter() instanceof CorsFilter filter) {
                filters.add(filter);
            }
        }
        beans.getBeanProvider(CorsFilter.class).orderedStream().forEach(filters::add);
        filters.add(RefusalCors.filterOf(
                beans.getBeanProvider(HandlerMapping.class).orderedStream().toList()));
        return filters;
    }

    /** As late as it can be, so that an application's own filters for CORS, logging and tracing see a refusal. */
    @Bean
    FilterRegistrationBean<QuotaFilter> sentinelQuotaFilter(
            ObjectProvider<FilterGuard> guard, Environment environment) {
        int security = environment.getProperty("spring.security.filter.order", Integer.class, SECURITY_ORDER);
        FilterRegistrationBean<QuotaFilter> registration =
                new FilterRegistrationBean<>(new QuotaFilter(guard::getObject));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        registration.setOrder(Math.max(security, Integer.MIN_VALUE + 1) - 1);
        return registration;
    }

    /** A plain bean comes after the application's own filters that have no order. A registration would come before. */
    @Bean
    UserQuotaFilter sentinelUserQuotaFilter(ObjectProvider<FilterGuard> guard) {
        return new UserQuotaFilter(guard::getObject);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.security.web.SecurityFilterChain")
    @ImportRuntimeHints(SecurityChains.Hints.class)
    static class Security {

        @Bean
        static SecurityChains sentinelSecurityChains(
                ObjectProvider<FilterGuard> guard, ObjectProvider<FormLogins> logins) {
            return new SecurityChains(guard::getObject, logins::getObject);
        }
    }
}
