package io.sentinel.autoconfigure.gateway;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.autoconfigure.webflux.SentinelExchangeConfiguration;
import io.sentinel.cloud.gateway.CallerHeadersFilter;
import io.sentinel.cloud.gateway.FixedRefusals;
import io.sentinel.cloud.gateway.PriorityHeaderFilter;
import io.sentinel.cloud.gateway.RefusalRetryFilter;
import io.sentinel.cloud.gateway.RouteAttemptFilter;
import io.sentinel.cloud.gateway.RouteRetryFilter;
import io.sentinel.cloud.gateway.SentinelGatewayFilter;
import io.sentinel.spring.http.BlockPage;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.webflux.BlockRequestHandler;
import io.sentinel.spring.webflux.ExchangeOrigins;
import io.sentinel.spring.webflux.RefusalWriter;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.DispatcherHandler;

/** Guards the routes of Spring Cloud Gateway's WebFlux server. */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass({GlobalFilter.class, DispatcherHandler.class})
@ConditionalOnBean(Sentinel.class)
@ConditionalOnProperty(
        prefix = "spring.cloud.sentinel",
        name = {"enabled", "scg.enabled"},
        matchIfMissing = true)
@EnableConfigurationProperties(SentinelGatewayProperties.class)
@Import(SentinelExchangeConfiguration.class)
public class SentinelGatewayAutoConfiguration {

    private static final System.Logger LOG = System.getLogger("io.sentinel");

    @Bean
    @ConditionalOnMissingBean
    SentinelGatewayFilter sentinelGatewayFilter(
            Sentinel sentinel,
            HttpOutcomes outcomes,
            ExchangeOrigins origins,
            RefusalWriter writer,
            HttpRefusals refusals,
            SentinelGatewayProperties properties) {
        return new SentinelGatewayFilter(
                sentinel, outcomes, origins, writer, handlerOf(properties.fallback(), refusals), properties.order());
    }

    @Bean
    PriorityHeaderFilter sentinelPriorityHeaderFilter() {
        return new PriorityHeaderFilter();
    }

    @Bean
    RouteRetryFilter sentinelRouteRetryFilter(Sentinel sentinel) {
        return new RouteRetryFilter(sentinel);
    }

    @Bean
    RouteAttemptFilter sentinelRouteAttemptFilter(Sentinel sentinel) {
        return new RouteAttemptFilter(sentinel);
    }

    @Bean
    CallerHeadersFilter sentinelCallerHeadersFilter(Sentinel sentinel) {
        return new CallerHeadersFilter(sentinel);
    }

    @Bean
    RefusalRetryFilter sentinelRefusalRetryFilter() {
        return new RefusalRetryFilter();
    }

    private static @Nullable BlockRequestHandler handlerOf(
            SentinelGatewayProperties.Fallback fallback, HttpRefusals refusals) {
        if (fallback.mode() == null) {
            return null;
        }
        String body = fallback.responseBody();
        BlockPage page = BlockPage.of(fallback.redirect());
        return switch (fallback.mode()) {
            case RESPONSE ->
                body == null
                        ? lacking("response-body")
                        : FixedRefusals.response(
                                refusals,
                                fallback.responseStatus(),
                                MediaType.parseMediaType(fallback.contentType()),
                                body);
            case REDIRECT -> page == null ? lacking("redirect") : FixedRefusals.redirect(page);
        };
    }

    private static @Nullable BlockRequestHandler lacking(String key) {
        LOG.log(Level.WARNING, "spring.cloud.sentinel.scg.fallback.mode has no effect without scg.fallback.{0}", key);
        return null;
    }
}
