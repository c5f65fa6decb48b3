package io.sentinel.it.security;

import java.security.Principal;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.annotation.Order;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import org.springframework.util.ClassUtils;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

@SpringBootTest(
        classes = WebFluxIT.Application.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = "spring.main.web-application-type=reactive")
class WebFluxIT extends QuotaContract {

    @EnableAutoConfiguration
    @Import({Api.class, OnNetty.class})
    static class Application {

        @Bean
        @Order(1)
        SecurityWebFilterChain jwt(ServerHttpSecurity http) {
            return http.securityMatcher(ServerWebExchangeMatchers.pathMatchers("/api/**"))
                    .csrf(csrf -> csrf.disable())
                    .cors(cors -> cors.configurationSource(exchange -> Api.cors()))
                    .authorizeExchange(requests -> requests.pathMatchers("/api/admin")
                            .hasRole("ADMIN")
                            .anyExchange()
                            .authenticated())
                    .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
                    .build();
        }

        @Bean
        @Order(2)
        SecurityWebFilterChain pages(ServerHttpSecurity http) {
            return http.csrf(csrf -> csrf.disable())
                    .authorizeExchange(requests -> requests.pathMatchers("/account")
                            .authenticated()
                            .anyExchange()
                            .permitAll())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }

        @Bean
        ReactiveJwtDecoder tokens() {
            return NimbusReactiveJwtDecoder.withSecretKey(Api.KEY).build();
        }

        @Bean
        MapReactiveUserDetailsService users() {
            return new MapReactiveUserDetailsService(Api.users());
        }

        @Bean
        CorsWebFilter ownCors() {
            UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
            source.registerCorsConfiguration("/open/filtered", Api.cors());
            return new CorsWebFilter(source);
        }

        @Bean
        WebFilter ownAuthentication() {
            return (exchange, chain) -> {
                String name = exchange.getRequest().getHeaders().getFirst("X-Own-User");
                Principal user = () -> name;
                return chain.filter(
                        name == null
                                ? exchange
                                : exchange.mutate().principal(Mono.just(user)).build());
            };
        }
    }

    /** Spring Boot would choose Tomcat, which this module has too. Netty's factory has another package on each line. */
    static class OnNetty implements ImportBeanDefinitionRegistrar {

        private static final String BOOT_3 =
                "org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory";
        private static final String BOOT_4 = "org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory";

        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            registry.registerBeanDefinition(
                    "netty", new RootBeanDefinition(ClassUtils.isPresent(BOOT_3, null) ? BOOT_3 : BOOT_4));
        }
    }
}
