package io.sentinel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.spi.QuotaResolver;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.cors.UrlBasedCorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;

@SpringBootTest(classes = WebMvcIT.Application.class, webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
class WebMvcIT extends QuotaContract {

    @Test
    void loginsCanBeCountedByTheNameThatIsTried() {
        load(quota("/login", "1/min").setPer("bean:triedName"));

        assertThat(statuses(login("ann", "wrong"), login("ann", "wrong"), login("bob", "wrong")))
                .containsExactly(302, 429, 302);
    }

    @EnableAutoConfiguration
    @Import(Api.class)
    static class Application {

        @Bean
        @Order(1)
        SecurityFilterChain jwt(HttpSecurity http) throws Exception {
            return http.securityMatcher("/api/**")
                    .csrf(csrf -> csrf.disable())
                    .cors(cors -> cors.configurationSource(request -> Api.cors()))
                    .authorizeHttpRequests(requests -> requests.requestMatchers("/api/admin")
                            .hasRole("ADMIN")
                            .anyRequest()
                            .authenticated())
                    .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
                    .build();
        }

        @Bean
        @Order(2)
        SecurityFilterChain pages(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable())
                    .authorizeHttpRequests(requests -> requests.requestMatchers("/account")
                            .authenticated()
                            .anyRequest()
                            .permitAll())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }

        @Bean
        JwtDecoder tokens() {
            return NimbusJwtDecoder.withSecretKey(Api.KEY).build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(Api.users());
        }

        @Bean
        CorsFilter ownCors() {
            UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
            source.registerCorsConfiguration("/open/filtered", Api.cors());
            return new CorsFilter(source);
        }

        @Bean
        Filter ownAuthentication() {
            return (request, response, chain) -> {
                HttpServletRequest http = (HttpServletRequest) request;
                String name = http.getHeader("X-Own-User");
                chain.doFilter(
                        name == null
                                ? request
                                : new HttpServletRequestWrapper(http) {
                                    @Override
                                    public Principal getUserPrincipal() {
                                        return () -> name;
                                    }
                                },
                        response);
            };
        }

        @Bean
        QuotaResolver triedName() {
            return call -> call.request().unwrap(HttpServletRequest.class).getParameter("username");
        }
    }
}
