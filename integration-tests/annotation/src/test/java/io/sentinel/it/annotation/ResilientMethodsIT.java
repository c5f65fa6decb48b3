package io.sentinel.it.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.annotation.SentinelResource;
import io.sentinel.it.contract.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.Order;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import reactor.core.publisher.Mono;

/** Spring 7's own {@code @Retryable}, whose advice Spring puts in front of all others. */
class ResilientMethodsIT {

    private static final ConfigurableApplicationContext APPLICATION =
            Applications.with(Retries.class, Service.class, Audit.class).run();

    @AfterAll
    static void close() {
        APPLICATION.close();
    }

    @EnableResilientMethods
    static class Retries {}

    @Aspect
    @Order(0)
    static class Audit {
        @Before("execution(* *(java.util.List)) && args(events)")
        public void before(JoinPoint point, List<String> events) {
            events.add("audit");
        }
    }

    static class Service {
        @SentinelResource("work")
        public String blocking(Backend backend) {
            return backend.work().join();
        }

        @Retryable(maxRetries = 2, delay = 0)
        @SentinelResource("work")
        public String retried(Backend backend) {
            return backend.work().join();
        }

        @SentinelResource("work")
        public Mono<String> mono(Backend backend) {
            return Mono.fromFuture(backend::work);
        }

        @Retryable(maxRetries = 2, delay = 0)
        @SentinelResource("work")
        public Mono<String> retriedMono(Backend backend) {
            return Mono.fromFuture(backend::work);
        }

        @Retryable(maxRetries = 2, delay = 0)
        @SentinelResource(value = "failing", fallback = "fallback")
        public void failing(List<String> events) {
            events.add("attempt");
            throw new IllegalStateException();
        }

        void fallback(List<String> events) {
            events.add("fallback");
        }

        @Retryable(maxRetries = 2, delay = 0)
        public void unguarded(List<String> events) {
            events.add("attempt");
            if (events.size() < 3) {
                throw new IllegalStateException();
            }
        }
    }

    private final Service service = APPLICATION.getBean(Service.class);
    private final List<String> events = new ArrayList<>();

    @Test
    void aFallbackAnswersOnlyAfterTheLastAttempt() {
        service.failing(events);

        assertThat(events).containsExactly("audit", "attempt", "attempt", "attempt", "fallback");
    }

    @Test
    void anUnguardedMethodOfTheSameBeanKeepsItsRetriesInFront() {
        service.unguarded(events);

        assertThat(events).containsExactly("audit", "attempt", "audit", "attempt");
    }

    @Nested
    class Blocking extends MethodContract {
        Blocking() {
            super(APPLICATION);
        }

        @Override
        protected boolean stopsWhenAbandoned() {
            return false;
        }

        @Override
        protected Started start() {
            return onItsOwnThread(() -> service.blocking(backend()));
        }

        @Override
        protected Optional<Supplier<Started>> retriedCall() {
            return Optional.of(() -> onItsOwnThread(() -> service.retried(backend())));
        }
    }

    @Nested
    class Reactive extends MethodContract {
        Reactive() {
            super(APPLICATION);
        }

        @Override
        protected Started start() {
            try {
                return started(service.mono(backend()).toFuture());
            } catch (Throwable thrown) {
                return started(CompletableFuture.failedFuture(thrown));
            }
        }

        @Override
        protected Optional<Supplier<Started>> retriedCall() {
            return Optional.of(() -> started(service.retriedMono(backend()).toFuture()));
        }
    }
}
