package io.sentinel.it.security;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.sentinel.Context;
import io.sentinel.spi.QuotaResolver;
import io.sentinel.time.ManualTimeSource;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The application on either stack. {@code /api} takes a JWT, {@code /open} takes anyone, and the rest a session from the
 * login form.
 */
@RestController
class Api {

    static final String FRONT_END = "https://app.example";
    static final SecretKey KEY = new SecretKeySpec(new SecureRandom().generateSeed(32), "HmacSHA256");

    static String token(String user, Map<String, ?> claims) throws JOSEException {
        JWTClaimsSet.Builder body = new JWTClaimsSet.Builder().subject(user);
        claims.forEach(body::claim);
        SignedJWT token = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), body.build());
        token.sign(new MACSigner(KEY));
        return token.serialize();
    }

    static List<UserDetails> users() {
        return List.of(
                User.withUsername("ann").password("{noop}right").build(),
                User.withUsername("bob").password("{noop}right").build());
    }

    static CorsConfiguration cors() {
        CorsConfiguration cors = new CorsConfiguration().applyPermitDefaultValues();
        cors.setAllowedOrigins(List.of(FRONT_END));
        return cors;
    }

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    /** Users share a team by the first letter of their names. */
    @Bean
    QuotaResolver team() {
        return call -> call.request().unwrap(Authentication.class).getName().substring(0, 1);
    }

    @RequestMapping({"/api/orders", "/api/stock", "/api/admin", "/account", "/open/**"})
    String hello() {
        return "hello";
    }

    @CrossOrigin(FRONT_END)
    @GetMapping("/open/annotated")
    String annotated() {
        return "hello";
    }

    @GetMapping("/open/chat")
    ResponseEntity<String> chat(@RequestParam("tokens") String tokens) {
        return ResponseEntity.ok().header("X-Tokens", tokens).body("reply");
    }

    @GetMapping("/open/later")
    Mono<ResponseEntity<Void>> later(@RequestParam("tokens") String tokens) {
        return Mono.just(ResponseEntity.noContent().header("X-Tokens", tokens).build());
    }

    @GetMapping(path = "/open/stream", produces = "text/event-stream")
    ResponseEntity<Flux<String>> stream(@RequestParam("tokens") String tokens) {
        return ResponseEntity.ok().header("X-Tokens", tokens).body(Flux.just("a", "b"));
    }

    @PostMapping("/open/charge")
    String chargeTheBody(@RequestBody String tokens) {
        return charge(Long.parseLong(tokens));
    }

    @GetMapping("/open/charge")
    String charge(@RequestParam("tokens") long tokens) {
        Context.current().getCurEntry().charge(tokens);
        return "reply";
    }
}
