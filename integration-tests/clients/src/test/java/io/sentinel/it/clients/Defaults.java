package io.sentinel.it.clients;

import feign.Response;
import io.sentinel.time.ManualTimeSource;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.client.RestTemplate;

/** An application that configures nothing, so that Spring Boot and OpenFeign choose Apache HttpClient 5 for it. */
@EnableAutoConfiguration
@EnableFeignClients(clients = Defaults.Remote.class)
@SuppressWarnings("removal") // Spring 7 means to remove RestTemplate.
class Defaults {

    static final SingletonSupplier<ApplicationContext> GUARDED = SingletonSupplier.of(() -> run(true));
    static final SingletonSupplier<ApplicationContext> UNGUARDED = SingletonSupplier.of(() -> run(false));

    interface Calls {

        @GetMapping("/{path}")
        ResponseEntity<String> get(@PathVariable("path") String path);

        @GetMapping("/{path}")
        Response raw(@PathVariable("path") String path);

        @GetMapping("/json")
        int[] numbers();

        @GetMapping("/ok/{text}")
        String find(
                @PathVariable("text") String text,
                @RequestParam("q") List<String> query,
                @RequestHeader("X-Tag") List<String> tags);

        @GetMapping
        String at(URI uri);

        @PostMapping("/{path}")
        String post(@PathVariable("path") String path, @RequestBody Map<String, ?> body);
    }

    @FeignClient(name = "wire")
    interface Remote extends Calls {}

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    private static ApplicationContext run(boolean guarded) {
        return Caller.application(Defaults.class)
                .run(
                        "--spring.cloud.sentinel.enabled=" + guarded,
                        "--spring.cloud.openfeign.httpclient.hc5.enabled=true",
                        "--spring.cloud.discovery.client.simple.instances.wire[0].uri=" + Wire.URL);
    }

    /** From Boot's builder, by reflection because its package differs between the lines. */
    static RestTemplate template(ApplicationContext application) {
        Object builder = application.getBean("restTemplateBuilder");
        return ReflectionTestUtils.invokeMethod(builder, "build");
    }
}
