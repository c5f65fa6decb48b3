package io.sentinel.it.webmvc;

import io.sentinel.it.contract.WebDifferential;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** With no rule, the starter changes nothing that a client or the application can see. */
class DifferentialIT extends WebDifferential {

    DifferentialIT() {
        super(Application.class);
    }

    /** The last column is a part of the response, which shows that the request did what it is here for. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    GET /echo?a=b+c&d=%2B&e | X-One: 1 & x-one: 2 & Cookie: k=v | | b+c
                    POST /echo | Content-Type: text/plain;charset=UTF-8 & X-One: 1 & x-one: 2 | grüße | gr
                    POST /form?q=1 | Content-Type: application/x-www-form-urlencoded | a=1+2&b=%26 | 1 2
                    HEAD /echo | | | 200
                    OPTIONS /items/1 | | | GET
                    PROPFIND /items/1 | | | 405
                    OPTIONS /items/1 | Origin: http://other.test & Access-Control-Request-Method: GET | | 200
                    GET /items/7;v=1 | | | "id":7
                    GET /items/7 | If-None-Match: "seven" | | 304
                    GET /items/7 | Accept: text/csv | | 406
                    GET /items/seven | | | 400
                    GET /items/7/ | | | 404
                    POST /items | Content-Type: application/json | {"id": | 400
                    POST /items | Content-Type: text/csv | 1 | 415
                    GET /nowhere | | | 404
                    GET /status/444 | | | 444
                    GET /status/204 | | | 204
                    GET /status/503 | | | 503
                    GET /fail/handled | | | advice: UnsupportedOperationException
                    GET /fail/chosen | | | 410
                    GET /fail/unhandled | | | IllegalStateException
                    GET /fail/later | | | IllegalStateException
                    GET /events | | | two
                    GET /function/a%20b | | | a b
                    GET /callable | | | called
                    GET /deferred | | | Response
                    GET /download | | | bytes
                    GET /forward | | | "id":7
                    GET /redirect | | | 302
                    GET /fail/error | | | NoClassDefFoundError
                    """)
    void theAnswerIsTheSame(String line, String header, String body, String part) throws IOException {
        assertSameAnswer(line, header, body, part);
    }

    @EnableAutoConfiguration
    @RestController
    static class Application {

        public record Item(int id) {}

        @CrossOrigin
        @GetMapping(path = "/items/{id}", produces = "application/json")
        ResponseEntity<Item> item(@PathVariable int id) {
            return ResponseEntity.ok().eTag("\"seven\"").body(new Item(id));
        }

        @PostMapping(path = "/items", consumes = "application/json")
        Item add(@RequestBody Item item) {
            return item;
        }

        @GetMapping("/status/{status}")
        ResponseEntity<Void> status(@PathVariable int status) {
            return ResponseEntity.status(status).build();
        }

        @RestControllerAdvice
        static class Advice {

            @ExceptionHandler
            ResponseEntity<String> handled(UnsupportedOperationException e) {
                return ResponseEntity.status(422).body("advice: " + e.getClass().getSimpleName());
            }
        }

        /** In place of Spring Boot's error page, which has the time. */
        @Bean
        FilterRegistrationBean<Filter> exceptionTypes() {
            FilterRegistrationBean<Filter> page = new FilterRegistrationBean<>((request, response, chain) -> {
                Throwable thrown = (Throwable) request.getAttribute(RequestDispatcher.ERROR_EXCEPTION);
                List<String> types = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                        .map(cause -> cause.getClass().getName())
                        .toList();
                ((HttpServletResponse) response).setHeader("X-Exception", types.toString());
            });
            page.setDispatcherTypes(DispatcherType.ERROR);
            return page;
        }

        @Bean
        RouterFunction<ServerResponse> function() {
            return RouterFunctions.route()
                    .GET("/function/{name}", request -> ServerResponse.ok().body(request.pathVariable("name")))
                    .build();
        }

        @RequestMapping("/echo")
        String echo(HttpServletRequest request, HttpServletResponse response) throws IOException {
            return Arrays.asList(
                            request.getQueryString(),
                            Collections.list(request.getHeaders("X-One")),
                            request.getClass().getSimpleName(),
                            response.getClass().getSimpleName())
                    + new String(request.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }

        @PostMapping("/form")
        String form(@RequestParam Map<String, String> parameters) {
            return new TreeMap<>(parameters).toString();
        }

        @GetMapping("/fail/{how}")
        Callable<String> fail(@PathVariable String how) {
            return switch (how) {
                case "handled" -> throw new UnsupportedOperationException();
                case "chosen" -> throw new ResponseStatusException(HttpStatus.GONE);
                case "error" -> throw new NoClassDefFoundError();
                case "later" -> () -> fail("unhandled").call();
                default -> throw new IllegalStateException();
            };
        }

        @GetMapping("/events")
        SseEmitter events() throws IOException {
            SseEmitter emitter = new SseEmitter();
            emitter.send("one");
            emitter.send("two");
            emitter.complete();
            return emitter;
        }

        @GetMapping("/callable")
        Callable<String> callable() {
            return () -> "called";
        }

        @GetMapping("/deferred")
        CompletableFuture<String> deferred(HttpServletResponse response) {
            return CompletableFuture.supplyAsync(() -> response.getClass().getSimpleName());
        }

        @GetMapping("/download")
        StreamingResponseBody download() {
            return out -> out.write("bytes".getBytes(StandardCharsets.UTF_8));
        }

        @GetMapping("/forward")
        ModelAndView forward() {
            return new ModelAndView("forward:/items/7");
        }

        @GetMapping("/redirect")
        ModelAndView redirect() {
            return new ModelAndView("redirect:/items/7");
        }
    }
}
