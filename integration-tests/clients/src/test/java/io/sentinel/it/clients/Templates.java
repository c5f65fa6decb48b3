package io.sentinel.it.clients;

import io.sentinel.block.BlockException;
import io.sentinel.spring.client.SentinelClientHttpResponse;
import io.sentinel.spring.client.SentinelRestTemplate;
import java.io.IOException;
import java.net.URI;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.util.DefaultUriBuilderFactory;

@Configuration(proxyBeanMethods = false)
@SuppressWarnings("removal") // Spring 7 means to remove some of what both lines have.
class Templates {

    /** Boot's builder, by reflection because its package differs between the lines. */
    static RestTemplate built(ApplicationContext context) {
        Object builder = context.getBean("restTemplateBuilder");
        builder = ReflectionTestUtils.invokeMethod(builder, "rootUri", Server.URL + "/api");
        return ReflectionTestUtils.invokeMethod(builder, "build");
    }

    @Bean
    @SentinelRestTemplate
    RestTemplate annotated() {
        return new RestTemplate(new Faulty());
    }

    @Bean
    @SentinelRestTemplate(
            blockHandler = "whenLimited",
            blockHandlerClass = Answers.class,
            fallback = "whenOpen",
            fallbackClass = Answers.class,
            urlCleaner = "clean",
            urlCleanerClass = Answers.class)
    RestTemplate handled(ApplicationContext context) {
        return built(context);
    }

    @Bean
    @SentinelRestTemplate(fallback = "giveUp", fallbackClass = Answers.class)
    RestTemplate givingUp() {
        return new RestTemplate();
    }

    @Bean
    @LoadBalanced
    @SentinelRestTemplate
    RestTemplate balanced() {
        return new RestTemplate();
    }

    @Bean
    RestTemplate reconfigured(ApplicationContext context) {
        RestTemplate template = built(context);
        template.setRequestFactory(new SimpleClientHttpRequestFactory());
        template.setUriTemplateHandler(new DefaultUriBuilderFactory(Server.URL + "/api"));
        return template;
    }

    @Bean
    RestTemplate plain() {
        return new RestTemplate();
    }

    @Bean
    @SentinelRestTemplate
    @Scope(scopeName = "job", proxyMode = ScopedProxyMode.TARGET_CLASS)
    RestTemplate scoped() {
        return new RestTemplate();
    }

    /** Sends with the JDK's client, unless the contract has planted a fault for it to throw. */
    static class Faulty implements ClientHttpRequestFactory {

        private static final ClientHttpRequestFactory JDK = new JdkClientHttpRequestFactory();

        @Override
        public ClientHttpRequest createRequest(URI uri, HttpMethod method) {
            return new MockClientHttpRequest(method, uri) {
                @Override
                protected ClientHttpResponse executeInternal() throws IOException {
                    Server.BACKEND.raisePlantedFault();
                    ClientHttpRequest request = JDK.createRequest(uri, method);
                    getHeaders().forEach(request.getHeaders()::put);
                    return request.execute();
                }
            };
        }
    }

    static class Answers {

        static ClientHttpResponse whenLimited(
                HttpRequest request, byte[] body, ClientHttpRequestExecution execution, BlockException e) {
            return new SentinelClientHttpResponse("[]");
        }

        static SentinelClientHttpResponse whenOpen(
                HttpRequest request, byte[] body, ClientHttpRequestExecution execution, BlockException e) {
            return new SentinelClientHttpResponse("\"ouvert é\"");
        }

        @SuppressWarnings("DoNotCallSuggester") // Sentinel calls it by name.
        static ClientHttpResponse giveUp(
                HttpRequest request, byte[] body, ClientHttpRequestExecution execution, BlockException e) {
            throw new UnsupportedOperationException("given up");
        }

        static String clean(String name) {
            if (name.endsWith("/fault")) {
                throw new IllegalStateException("The cleaner is faulty");
            }
            return name.endsWith("/health") ? null : name.replaceAll("/\\d+$", "/*");
        }
    }
}
