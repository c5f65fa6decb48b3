package io.sentinel.it.webmvc;

import io.sentinel.ContextUtil;
import io.sentinel.Sentinel;
import io.sentinel.block.AuthorityException;
import io.sentinel.block.BlockException;
import io.sentinel.block.FlowException;
import io.sentinel.it.contract.Backend;
import io.sentinel.time.ManualTimeSource;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The application under test, on a clock that only the tests move. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({
    Routes.class,
    AsyncRoutes.class,
    AnnotatedRoutes.class,
    Shop.CatchAll.class,
    Shop.Picky.class,
    Shop.Work.class,
    Shop.PickyAdvice.class
})
class Shop {

    @Bean
    static ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    Backend backend() {
        return new Backend();
    }

    @Bean
    RouterFunction<ServerResponse> functionalRoutes(Sentinel sentinel, Backend backend) {
        return RouterFunctions.route()
                .POST(
                        "/fn/work",
                        request -> ServerResponse.ok().body(backend.work().get()))
                .route(
                        RequestPredicates.GET("/fn/two").or(RequestPredicates.GET("/fn/two/")),
                        request -> ServerResponse.ok().build())
                .GET(
                        "/fn/deep",
                        request ->
                                sentinel.call("inner", () -> ServerResponse.ok().build()))
                .GET(
                        "/fn/reply/{code}",
                        request -> ServerResponse.ok().body(new Reply(Integer.parseInt(request.pathVariable("code")))))
                .path(
                        "/fn",
                        nested -> nested.GET(
                                "/users/{id}", request -> ServerResponse.ok().body("user")))
                .build();
    }

    /** Does what applications do in filters: guard, enter a context, and turn an exception into a status. */
    @Bean
    Filter applicationFilter(Sentinel sentinel) {
        return (request, response, chain) -> {
            String action = String.valueOf(((HttpServletRequest) request).getHeader("X-Filter"));
            switch (action) {
                case "guard" -> sentinel.entry("inner").exit();
                case "context" -> ContextUtil.enter("from-filter", "tenant");
                default -> {}
            }
            try {
                chain.doFilter(request, response);
            } catch (ServletException e) {
                if (!action.equals("security")) {
                    throw e;
                }
                ((HttpServletResponse) response).sendError(403);
            }
            if (action.equals("guard-afterwards")) {
                sentinel.entry("inner").exit();
            }
        };
    }

    public record Reply(int code) {}

    static final class OutOfStock extends RuntimeException {}

    /** No advice takes this. */
    static final class Unhandled extends RuntimeException {}

    @RestControllerAdvice
    @Order(1)
    static class CatchAll {

        @ExceptionHandler(Exception.class)
        ResponseEntity<String> any(Exception e) throws Exception {
            if (e instanceof Unhandled || e instanceof ErrorResponse || e instanceof IOException) {
                throw e;
            }
            return ResponseEntity.status(500).body("advice: " + e.getClass().getSimpleName());
        }
    }

    @RestController
    static class Work {

        private final Backend backend;

        Work(Backend backend) {
            this.backend = backend;
        }

        @PostMapping("/work")
        CompletableFuture<String> work() {
            return backend.work();
        }
    }

    /** A controller for which the application handles some refusals itself. */
    @RestController
    static class Picky {

        private final Sentinel sentinel;

        Picky(Sentinel sentinel) {
            this.sentinel = sentinel;
        }

        @GetMapping("/picky")
        String picky(@RequestParam(defaultValue = "false") boolean wrap) {
            try {
                return sentinel.call("inner", () -> "ok");
            } catch (BlockException e) {
                throw wrap ? new IllegalStateException(e) : e;
            }
        }

        @ExceptionHandler
        ResponseEntity<String> own(AuthorityException e) {
            return ResponseEntity.status(401).body("controller: " + e.getResourceName());
        }
    }

    @RestControllerAdvice(assignableTypes = Picky.class)
    @Order(2)
    static class PickyAdvice {

        @ExceptionHandler
        ResponseEntity<String> refused(FlowException e) {
            return ResponseEntity.status(503).body("advice: " + e.getResourceName());
        }
    }
}
