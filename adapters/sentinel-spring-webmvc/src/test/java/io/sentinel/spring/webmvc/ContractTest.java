package io.sentinel.spring.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.it.contract.Backend;
import io.sentinel.it.contract.HttpCalls;
import io.sentinel.it.contract.RunningContract;
import io.sentinel.spring.http.ClientAddressResolver;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.http.TrustedProxies;
import io.sentinel.time.ManualTimeSource;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.AnnotationConfigWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Plain Spring MVC on Tomcat, with the adapter's parts wired in code. */
class ContractTest extends RunningContract {

    private static final ManualTimeSource TIME = new ManualTimeSource();
    private static final Sentinel ENGINE = Sentinel.builder().timeSource(TIME).build();
    private static final Backend BACKEND = new Backend();
    private static final Tomcat TOMCAT = new Tomcat();

    private static final RouteGuard GUARD = new RouteGuard(
            ENGINE,
            new RouteNames(url -> url, false, false, true),
            new HttpOutcomes(HttpFailureJudge.byStatus()),
            request -> null,
            new ClientAddressResolver(ClientAddressResolver.Strategy.NONE, TrustedProxies.only(List.of()), null),
            null,
            List.of("/**"));
    private static final RefusalResponder RESPONDER =
            new RefusalResponder(new HttpRefusals(Map.of(), false), null, null);

    ContractTest() {
        super(ENGINE, TIME, BACKEND, true, "/work");
    }

    @EnableWebMvc
    @RestController
    static class Application {

        @PostMapping("/work")
        CompletableFuture<String> work() {
            return BACKEND.work();
        }

        @Bean
        MappedInterceptor interceptor() {
            return new MappedInterceptor(null, new SentinelInterceptor(() -> GUARD, () -> RESPONDER));
        }

        @Bean
        SentinelExceptionResolver resolver(ObjectProvider<HandlerExceptionResolver> resolvers) {
            return new SentinelExceptionResolver(GUARD, RESPONDER, resolvers::orderedStream);
        }
    }

    @BeforeAll
    static void serve(@TempDir Path directory) throws LifecycleException {
        TOMCAT.setBaseDir(directory.toString());
        TOMCAT.setPort(0);
        TOMCAT.getConnector().setProperty("address", "127.0.0.1");
        TOMCAT.addContext("", null).addServletContainerInitializer((classes, context) -> register(context), null);
        TOMCAT.start();
    }

    private static void register(ServletContext context) {
        AnnotationConfigWebApplicationContext beans = new AnnotationConfigWebApplicationContext();
        beans.register(Application.class);
        ServletRegistration.Dynamic servlet = context.addServlet("mvc", new DispatcherServlet(beans));
        servlet.setAsyncSupported(true);
        servlet.setLoadOnStartup(1);
        servlet.addMapping("/");
        FilterRegistration.Dynamic filter = context.addFilter("sentinel", new SentinelFilter(() -> RESPONDER));
        filter.setAsyncSupported(true);
        filter.addMappingForUrlPatterns(
                EnumSet.of(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR), false, "/*");
    }

    @AfterAll
    static void stop() throws LifecycleException {
        TOMCAT.stop();
        TOMCAT.destroy();
        ENGINE.close();
    }

    /** A servlet container notices a lost client only when it writes. */
    @Override
    protected boolean stopsWhenAbandoned() {
        return false;
    }

    @Override
    protected Started start() {
        return HttpCalls.start(TOMCAT.getConnector().getLocalPort(), "/work");
    }
}
