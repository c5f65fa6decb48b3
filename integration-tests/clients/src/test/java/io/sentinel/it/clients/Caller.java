package io.sentinel.it.clients;

import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.time.ManualTimeSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** The application that makes the calls. Most tests share one instance of it. */
@EnableAutoConfiguration
@EnableCaching
@Import({Templates.class, Feigns.class})
@SuppressWarnings("removal") // Spring 7 means to remove some of what both lines have.
class Caller {

    private static final SingletonSupplier<ConfigurableApplicationContext> SHARED =
            SingletonSupplier.of(() -> application(Caller.class).run());

    private static final JdkClientHttpRequestFactory JDK = new JdkClientHttpRequestFactory();

    static SpringApplicationBuilder application(Class<?>... sources) {
        return new SpringApplicationBuilder(sources)
                .web(WebApplicationType.NONE)
                .logStartupInfo(false)
                .properties(
                        "spring.main.banner-mode=off",
                        "spring.cloud.openfeign.httpclient.hc5.enabled=false",
                        "server.url=" + Server.URL,
                        "spring.cloud.discovery.client.simple.instances.shop[0].uri=" + Server.URL);
    }

    static ConfigurableApplicationContext shared() {
        return SHARED.obtain();
    }

    static <T> T bean(Class<T> type) {
        return shared().getBean(type);
    }

    static RestTemplate template(String name) {
        return shared().getBean(name, RestTemplate.class);
    }

    /** A new one of Boot's builders, on the JDK's client, which notices an interrupt and retries no status. */
    static RestClient.Builder restClientBuilder() {
        return shared().getBean("restClientBuilder", RestClient.Builder.class).requestFactory(JDK);
    }

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    CacheManager cacheManager() {
        return new ConcurrentMapCacheManager();
    }

    @Bean
    HttpFailureJudge judge() {
        return HttpFailureJudge.byStatus()
                .failingWhen(result -> result.adapter().equals("feign") && "E42".equals(result.body()));
    }
}
