package io.sentinel.it.annotation;

import io.sentinel.annotation.SentinelResource;
import io.sentinel.it.contract.Backend;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;

/** Blocking methods, also with spring-retry, and methods that return a stage. */
class ContractIT {

    private static final ConfigurableApplicationContext APPLICATION =
            Applications.with(Retries.class, Service.class).run();

    @AfterAll
    static void close() {
        APPLICATION.close();
    }

    @EnableRetry
    static class Retries {}

    static class Service {
        @SentinelResource("work")
        public String blocking(Backend backend) {
            return backend.work().join();
        }

        @Retryable(backoff = @Backoff(delay = 1))
        @SentinelResource("work")
        public String retried(Backend backend) {
            return backend.work().join();
        }

        @SentinelResource("work")
        public CompletableFuture<String> stage(Backend backend) {
            return backend.work();
        }
    }

    private final Service service = APPLICATION.getBean(Service.class);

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
    class Stage extends MethodContract {
        Stage() {
            super(APPLICATION);
        }

        @Override
        protected Started start() {
            return started(service.stage(backend()));
        }
    }
}
