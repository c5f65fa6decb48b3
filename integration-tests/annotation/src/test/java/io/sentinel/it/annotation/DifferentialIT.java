package io.sentinel.it.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.sentinel.annotation.SentinelResource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** With no rule, a caller sees the same of an annotated bean with the starter on and off. */
class DifferentialIT {

    private static final ConfigurableApplicationContext ON =
            Applications.with(Service.class).run();

    private static final ConfigurableApplicationContext OFF =
            Applications.with(Service.class).run("--spring.cloud.sentinel.enabled=false");

    @AfterAll
    static void close() {
        ON.close();
        OFF.close();
    }

    private static final List<Throwable> THROWN = List.of(
            new IllegalStateException(),
            new IOException(),
            new InterruptedException(),
            new CancellationException(),
            new CompletionException(new IOException()),
            new NoClassDefFoundError());

    static class Service {
        @SentinelResource
        public Object plain(Callable<?> body) throws Exception {
            return body.call();
        }

        @SentinelResource
        public int sum(int... terms) {
            return Arrays.stream(terms).sum();
        }

        @SentinelResource
        public CompletableFuture<String> future(CompletableFuture<String> own) {
            return own;
        }

        @SentinelResource
        public CompletionStage<String> stage(CompletionStage<String> own) {
            return own;
        }

        @SentinelResource
        public Future<String> loose(Future<String> own) {
            return own;
        }

        @SentinelResource
        public Mono<String> mono(Mono<String> own) {
            return own;
        }

        @SentinelResource
        public Flux<String> flux(Flux<String> own) {
            return own;
        }

        @SentinelResource
        public Publisher<String> publisher(Publisher<String> own) {
            return own;
        }
    }

    private interface Observation {
        Object of(Service service) throws Throwable;
    }

    private static DynamicTest same(String name, Observation observation) {
        return dynamicTest(
                name,
                () -> assertThat(observation.of(ON.getBean(Service.class)))
                        .isEqualTo(observation.of(OFF.getBean(Service.class))));
    }

    @Test
    void onlyOneOfTheTwoIsGuarded() {
        assertThat(AopUtils.isAopProxy(ON.getBean(Service.class))).isTrue();
        assertThat(AopUtils.isAopProxy(OFF.getBean(Service.class))).isFalse();
    }

    @TestFactory
    Stream<DynamicTest> plainResults() {
        return Stream.concat(
                Stream.of(null, "text", new int[0], Mono.just(1), new CompletableFuture<>(), Stream.of(1))
                        .map(value -> same("the same " + value, service -> service.plain(() -> value) == value)),
                Stream.of(
                        same("varargs", service -> List.of(service.sum(), service.sum(1, 2))),
                        same("the thread", service -> service.plain(Thread::currentThread))));
    }

    @TestFactory
    Stream<DynamicTest> plainExceptions() {
        return THROWN.stream()
                .map(thrown -> same(thrown.toString(), service -> {
                    try {
                        return service.plain(() -> {
                            if (thrown instanceof Error error) {
                                throw error;
                            }
                            throw (Exception) thrown;
                        });
                    } catch (Throwable caught) {
                        return List.of(caught, Thread.interrupted());
                    }
                }));
    }

    private static Stream<Consumer<CompletableFuture<String>>> endings() {
        return Stream.concat(
                Stream.of(own -> own.complete("done"), own -> own.complete(null), own -> own.cancel(true)),
                THROWN.stream().map(thrown -> own -> own.completeExceptionally(thrown)));
    }

    /** The value, or the classes of the exception and its cause as a callback sees them. */
    private static List<Object> endOf(CompletionStage<String> stage) {
        List<Object> seen = new ArrayList<>();
        stage.handle((value, thrown) -> seen.addAll(
                thrown == null
                        ? Arrays.asList(value)
                        : Stream.iterate(thrown, each -> each != null, Throwable::getCause)
                                .map(Object::getClass)
                                .toList()));
        seen.add(stage.toCompletableFuture().isCancelled());
        return seen;
    }

    @TestFactory
    Stream<DynamicTest> stagesThatAreDone() {
        return Stream.concat(
                Stream.of(same("null", service -> service.future(null) == null)),
                endings()
                        .map(ending -> same("the very same stage", service -> {
                            CompletableFuture<String> own = new CompletableFuture<>() {};
                            ending.accept(own);
                            CompletionStage<String> minimal = own.minimalCompletionStage();
                            return List.of(
                                    service.future(own) == own,
                                    service.stage(minimal) == minimal,
                                    service.loose(own) == own);
                        })));
    }

    @TestFactory
    Stream<DynamicTest> stagesThatEndLater() {
        return endings()
                .map(ending -> same("the same end", service -> {
                    CompletableFuture<String> own = new CompletableFuture<>();
                    List<CompletionStage<String>> returned = List.of(
                            service.future(own),
                            service.future(own.thenApply(value -> value)),
                            service.stage(own.minimalCompletionStage()));
                    ending.accept(own);
                    return returned.stream().map(DifferentialIT::endOf).toList();
                }));
    }

    @TestFactory
    Stream<DynamicTest> stagesThatTheCallerEnds() {
        return endings()
                .map(ending -> same("the method's own stage is done too", service -> {
                    CompletableFuture<String> own = new CompletableFuture<>();
                    ending.accept(service.future(own));
                    return endOf(own);
                }));
    }

    private static Stream<Flux<String>> sources() {
        return Stream.concat(
                Stream.of(
                        Flux.empty(),
                        Flux.just("a"),
                        Flux.just("a", "b", "c"),
                        Flux.deferContextual(context -> Flux.just(context.<String>get("key")))),
                THROWN.stream()
                        .flatMap(thrown -> Stream.of(
                                Flux.<String>error(thrown).hide(),
                                Flux.just("a").concatWith(Flux.error(thrown)))));
    }

    /** The signals of two subscriptions, the second of which gives up after one value. */
    private static List<Object> signalsOf(Publisher<String> publisher) {
        List<Object> seen = new ArrayList<>();
        Flux<String> flux = Flux.from(publisher).contextWrite(context -> context.put("key", "value"));
        flux.materialize().subscribe(seen::add);
        flux.take(1).materialize().subscribe(seen::add);
        return seen;
    }

    @TestFactory
    Stream<DynamicTest> publishers() {
        return sources()
                .map(source -> same(
                        "the same signals",
                        service -> List.of(
                                signalsOf(service.mono(source.next())),
                                signalsOf(service.flux(source)),
                                signalsOf(service.publisher(source)))));
    }

    @TestFactory
    Stream<DynamicTest> demandAndCancellation() {
        return Stream.of(same("the source sees the subscriber's own", service -> {
            List<Object> seen = new ArrayList<>();
            service.flux(Flux.just("a", "b", "c").hide().doOnRequest(seen::add).doOnCancel(() -> seen.add("cancel")))
                    .take(2)
                    .subscribe();
            return seen;
        }));
    }
}
