package io.sentinel.autoconfigure.http;

import io.sentinel.spring.http.ClientAddressResolver;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.RouteNames;
import io.sentinel.spring.http.UrlCleaner;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The beans that the HTTP adapters share. Each adapter's auto-configuration imports it. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SentinelHttpProperties.class)
public class SentinelHttpConfiguration {

    /** The switch for the context path that Spring Cloud Alibaba's users know. */
    private static final String ALIBABA_CONTEXT_PATH = "spring.cloud.ahas.sentinel.web.context-path";

    @Bean
    RouteNames sentinelRouteNames(
            SentinelHttpProperties properties, ObjectProvider<UrlCleaner> cleaner, Environment environment) {
        return new RouteNames(
                cleaner.getIfAvailable(() -> pattern -> pattern),
                properties.httpMethodSpecify(),
                properties.http().includeContextPath()
                        && environment.getProperty(ALIBABA_CONTEXT_PATH, Boolean.class, true),
                properties.webContextUnify());
    }

    @Bean
    ClientAddressResolver sentinelClientAddressResolver(
            SentinelHttpProperties properties, ApplicationContext application) {
        return new ForwardedHeaders(application).resolver(properties.http());
    }

    @Bean
    HttpRefusals sentinelHttpRefusals(SentinelHttpProperties properties) {
        return new HttpRefusals(properties.http().status(), properties.http().rateLimitHeaders());
    }

    @Bean
    HttpOutcomes sentinelHttpOutcomes(ObjectProvider<HttpFailureJudge> judge) {
        return new HttpOutcomes(judge.getIfAvailable(HttpFailureJudge::byStatus));
    }
}
