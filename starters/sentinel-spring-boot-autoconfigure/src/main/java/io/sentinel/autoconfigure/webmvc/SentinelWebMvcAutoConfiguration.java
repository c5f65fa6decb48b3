package io.sentinel.autoconfigure.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.OnOutboundAutopilot;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.http.SentinelHttpConfiguration;
import io.sentinel.autoconfigure.http.SentinelHttpProperties;
import io.sentinel.spring.http.ClientAddressResolver;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.webmvc.BlockExceptionHandler;
import io.sentinel.spring.webmvc.GatewayRoutes;
import io.sentinel.spring.webmvc.RefusalResponder;
import io.sentinel.spring.webmvc.RequestOriginParser;
import io.sentinel.spring.webmvc.ResponseBodyObserver;
import io.sentinel.spring.webmvc.RouteGuard;
import io.sentinel.spring.webmvc.SentinelExceptionResolver;
import io.sentinel.spring.webmvc.SentinelFilter;
import io.sentinel.spring.webmvc.SentinelInterceptor;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Scope;
import org.springframework.core.Ordered;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.DelegatingWebMvcConfiguration;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Guards Spring MVC routes. */
@AutoConfiguration(
        after = SentinelAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration",
            "org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration"
        })
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(DispatcherServlet.class)
@ConditionalOnBean(Sentinel.class)
@ConditionalOnProperty(
        prefix = "spring.cloud.sentinel",
        name = {"enabled", "filter.enabled"},
        matchIfMissing = true)
@EnableConfigurationProperties(SentinelWebMvcProperties.class)
@Import({SentinelHttpConfiguration.class, ServletFilterConfiguration.class})
public class SentinelWebMvcAutoConfiguration {

    /** Just inside Spring's observation filter, so that metrics and traces show refusals with their real status. */
    private static final int FILTER_ORDER = Ordered.HIGHEST_PRECEDENCE + 2;

    @Bean
    RouteGuard sentinelRouteGuard(
            Sentinel sentinel,
            RouteNames names,
            HttpOutcomes outcomes,
            ObjectProvider<RequestOriginParser> parser,
            ClientAddressResolver addresses,
            ObjectProvider<GatewayRoutes> gateway,
            SentinelHttpProperties shared) {
        String header = shared.http().originHeader();
        RequestOriginParser byHeader = header == null ? request -> null : request -> request.getHeader(header);
        return new RouteGuard(
                sentinel,
                names,
                outcomes,
                parser.getIfAvailable(() -> byHeader),
                addresses,
                gateway.getIfAvailable(),
                shared.filter().urlPatterns());
    }

    @Bean
    RefusalResponder sentinelRefusalResponder(
            HttpRefusals refusals,
            ObjectProvider<BlockExceptionHandler> handler,
            SentinelHttpProperties shared,
            SentinelWebMvcProperties properties) {
        return new RefusalResponder(
                refusals,
                handler.getIfAvailable(),
                StringUtils.hasText(shared.blockPage())
                        ? shared.blockPage()
                        : properties.servlet().blockPage());
    }

    @Bean
    FilterRegistrationBean<SentinelFilter> sentinelFilter(ObjectProvider<RefusalResponder> responder) {
        FilterRegistrationBean<SentinelFilter> registration =
                new FilterRegistrationBean<>(new SentinelFilter(responder::getObject));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
        registration.setOrder(FILTER_ORDER);
        return registration;
    }

    @Bean
    SentinelInterceptor sentinelInterceptor(
            ObjectProvider<RouteGuard> guard, ObjectProvider<RefusalResponder> responder) {
        return new SentinelInterceptor(guard::getObject, responder::getObject);
    }

    /** Only a configurer can place an interceptor among others, and only a delegating configuration asks configurers. */
    @Bean
    @ConditionalOnProperty("spring.cloud.sentinel.filter.order")
    @ConditionalOnBean(DelegatingWebMvcConfiguration.class)
    WebMvcConfigurer sentinelOrderedInterceptor(SentinelInterceptor interceptor, SentinelHttpProperties properties) {
        return new WebMvcConfigurer() {
            @Override
            public void addInterceptors(InterceptorRegistry registry) {
                registry.addInterceptor(interceptor).order(properties.filter().order());
            }
        };
    }

    /** Configurers do not reach the mappings of WebSocket, of libraries or of the application, so there the guard is first. */
    @Bean
    @Scope(ConfigurableBeanFactory.SCOPE_PROTOTYPE)
    @ConditionalOnBean(name = "sentinelOrderedInterceptor")
    MappedInterceptor sentinelStandInInterceptor(
            SentinelInterceptor interceptor, ObjectProvider<HandlerMapping> mappings) {
        return interceptor.standIn(mappings);
    }

    /** Every handler mapping finds this by itself and puts it first, however MVC is configured. */
    @Bean
    @ConditionalOnMissingBean(name = "sentinelOrderedInterceptor")
    MappedInterceptor sentinelMappedInterceptor(SentinelInterceptor interceptor) {
        return new MappedInterceptor(null, interceptor);
    }

    @Bean
    SentinelExceptionResolver sentinelExceptionResolver(
            RouteGuard guard, RefusalResponder responder, ObjectProvider<HandlerExceptionResolver> resolvers) {
        return new SentinelExceptionResolver(guard, responder, resolvers::orderedStream);
    }

    @Bean
    @ConditionalOnBean(HttpFailureJudge.class)
    ResponseBodyObserver sentinelResponseBodyObserver(ObjectProvider<RouterFunctionMapping> mappings) {
        return new ResponseBodyObserver(mappings);
    }

    /** It is also the last chance to add a header to a failed response. */
    @Bean
    @ConditionalOnMissingBean
    @Conditional(OnOutboundAutopilot.class)
    ResponseBodyObserver sentinelFailedResponseObserver(ObjectProvider<RouterFunctionMapping> mappings) {
        return new ResponseBodyObserver(mappings);
    }
}
