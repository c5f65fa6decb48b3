package io.sentinel.it.webflux;

import io.sentinel.it.contract.WebDifferential;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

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
                    GET /cut-short | | | one
                    """)
    void theAnswerIsTheSame(String line, String header, String body, String part) throws IOException {
        assertSameAnswer(line, header, body, part);
    }

    @EnableAutoConfiguration
    @RestController
    static class Application {

        /** Spring would end Reactor Netty's global event loops with this application, and other tests use them. */
        @Bean
        ReactorResourceFactory ownEventLoop() {
            ReactorResourceFactory resources = new ReactorResourceFactory();
            resources.setUseGlobalResources(false);
            resources.setShutdownQuietPeriod(Duration.ZERO);
            return resources;
        }

        /** In place of Spring Boot's error page, which has the time and the request's id. */
        @Bean
        @Order(-2)
        WebExceptionHandler exceptionTypes() {
            return (exchange, thrown) -> {
                ServerHttpResponse response = exchange.getResponse();
                if (response.isCommitted()) {
                    return Mono.error(thrown);
                }
                response.setRawStatusCode(
                        thrown instanceof ErrorResponse chosen
                                ? chosen.getStatusCode().value()
                                : 500);
                response.getHeaders().set("X-Exception", thrown.getClass().getName());
                return response.setComplete();
            };
        }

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

        @Bean
        RouterFunction<ServerResponse> function() {
            return RouterFunctions.route()
                    .GET("/function/{name}", request -> ServerResponse.ok().bodyValue(request.pathVariable("name")))
                    .build();
        }

        @RequestMapping("/echo")
        String echo(ServerWebExchange exchange, @RequestBody(required = false) String body) {
            ServerHttpRequest request = exchange.getRequest();
            Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            request.getHeaders().forEach(headers::put);
            return List.of(request.getURI(), headers, request.getCookies(), typesIn(exchange)) + body;
        }

        /** What frameworks test the types of. */
        private static String typesIn(ServerWebExchange exchange) {
            ServerHttpRequest request = exchange.getRequest();
            Object server = ServerHttpRequestDecorator.getNativeRequest(request);
            return String.join(
                    " ",
                    exchange.getClass().getSimpleName(),
                    exchange.getResponse().getClass().getSimpleName(),
                    server.getClass().getSimpleName(),
                    String.valueOf(request instanceof AbstractServerHttpRequest));
        }

        @PostMapping("/form")
        Mono<String> form(ServerWebExchange exchange) {
            return exchange.getFormData().map(Object::toString);
        }

        @GetMapping("/fail/{how}")
        Mono<String> fail(@PathVariable String how) {
            return switch (how) {
                case "handled" -> throw new UnsupportedOperationException();
                case "chosen" -> throw new ResponseStatusException(HttpStatus.GONE);
                case "later" -> Mono.delay(Duration.ofMillis(1)).then(Mono.error(new IllegalStateException()));
                default -> throw new IllegalStateException();
            };
        }

        @GetMapping(path = "/events", produces = "text/event-stream")
        Flux<String> events() {
            return Flux.just("one", "two");
        }

        @GetMapping(path = "/cut-short", produces = "text/event-stream")
        Flux<String> cutShort() {
            return Streams.endingLater("one", Mono.error(new IllegalStateException()));
        }
    }
}
