package io.sentinel.autoconfigure.http;

import io.sentinel.spring.http.ClientAddressResolver;
import io.sentinel.spring.http.ClientAddressResolver.Strategy;
import io.sentinel.spring.http.TrustedProxies;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.web.filter.ForwardedHeaderFilter;
import org.springframework.web.server.adapter.ForwardedHeaderTransformer;

/** Works out from an application's settings and beans how its server treats forwarded headers. */
final class ForwardedHeaders {

    private static final String TOMCAT = "server.tomcat.remoteip.";

    private final ApplicationContext application;
    private final Binder settings;

    ForwardedHeaders(ApplicationContext application) {
        this.application = application;
        this.settings = Binder.get(application.getEnvironment());
    }

    ClientAddressResolver resolver(SentinelHttpProperties.Http own) {
        Strategy strategy = strategy();
        if (strategy == Strategy.NONE && (!own.trustedProxies().isEmpty() || own.clientAddressHeader() != null)) {
            strategy = Strategy.FRAMEWORK;
        }
        // Whoever has told Tomcat which private addresses are proxies has said that the others are clients.
        boolean narrowed = strategy == Strategy.NATIVE && isSet(TOMCAT + "internal-proxies");
        return new ClientAddressResolver(
                strategy,
                narrowed ? TrustedProxies.only(own.trustedProxies()) : TrustedProxies.privateAnd(own.trustedProxies()),
                own.clientAddressHeader() != null || !isSet(TOMCAT + "remote-ip-header")
                        ? own.clientAddressHeader()
                        : valueOf(TOMCAT + "remote-ip-header"));
    }

    private Strategy strategy() {
        String chosen = valueOf("server.forward-headers-strategy").toLowerCase(Locale.ROOT);
        CloudPlatform platform = CloudPlatform.getActive(application.getEnvironment());
        if (chosen.equals("native")
                || (chosen.isEmpty() && platform != null && platform.isUsingForwardHeaders())
                || isSet(TOMCAT + "remote-ip-header")
                || isSet(TOMCAT + "protocol-header")) {
            return Strategy.NATIVE;
        }
        return chosen.equals("framework") || hasOwnFilter() ? Strategy.FRAMEWORK : Strategy.NONE;
    }

    private boolean hasOwnFilter() {
        return has(ResolvableType.forClass(ForwardedHeaderTransformer.class))
                || (ClassUtils.isPresent("jakarta.servlet.Filter", application.getClassLoader())
                        && ServletFilters.types().anyMatch(this::has));
    }

    private boolean has(ResolvableType type) {
        return application.getBeanNamesForType(type, false, false).length > 0;
    }

    private boolean isSet(String key) {
        return !valueOf(key).isEmpty();
    }

    private String valueOf(String key) {
        return settings.bind(key, String.class).orElse("").strip();
    }

    /** A class of its own, which an application without the Servlet API never loads. */
    private static final class ServletFilters {

        static Stream<ResolvableType> types() {
            return Stream.of(
                    ResolvableType.forClass(ForwardedHeaderFilter.class),
                    ResolvableType.forClassWithGenerics(FilterRegistrationBean.class, ForwardedHeaderFilter.class));
        }
    }
}
