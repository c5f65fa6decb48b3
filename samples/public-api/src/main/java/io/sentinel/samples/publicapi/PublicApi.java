package io.sentinel.samples.publicapi;

import io.sentinel.spi.QuotaResolver;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** The application, its three users and their plans. */
@SpringBootApplication
public class PublicApi {

    private static final Map<String, String> PLANS = Map.of("bob", "pro", "sam", "staff");

    public static void main(String[] args) {
        SpringApplication.run(PublicApi.class, args);
    }

    /** With tokens that name the plan, {@code plan-from: claim:plan} needs no bean. */
    @Bean
    QuotaResolver plans() {
        return call -> PLANS.get(String.valueOf(call.request().principal()));
    }

    /** An API without cookies needs no CSRF token. */
    @Bean
    SecurityFilterChain security(HttpSecurity http) {
        return http.authorizeHttpRequests(requests -> requests.requestMatchers("/actuator/**")
                        .hasRole("STAFF")
                        .anyRequest()
                        .authenticated())
                .httpBasic(Customizer.withDefaults())
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .csrf(AbstractHttpConfigurer::disable)
                .build();
    }

    @Bean
    UserDetailsService users() {
        return new InMemoryUserDetailsManager(user("ann", "USER"), user("bob", "USER"), user("sam", "STAFF"));
    }

    private static UserDetails user(String name, String role) {
        return User.withUsername(name).password("{noop}secret").roles(role).build();
    }
}
