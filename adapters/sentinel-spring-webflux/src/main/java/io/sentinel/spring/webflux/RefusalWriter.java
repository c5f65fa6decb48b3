package io.sentinel.spring.webflux;

import io.sentinel.block.BlockException;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spring.http.BlockPage;
import io.sentinel.spring.http.HttpRefusal;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.RequestQuotas;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/**
 * Answers a refused request: through an exception handler of the application's that has the highest precedence, else
 * through its {@link BlockRequestHandler}, else with a redirect, else with the default refusal. As
 * the first {@link WebExceptionHandler} it also answers the refusals that nothing else has, and notes every error for
 * the request's verdict.
 */
public final class RefusalWriter implements WebExceptionHandler, Ordered {

    /**
     * The exchange attribute that holds the {@link BlockException} once its answer has been begun, so that one that the
     * handler passes on does not return to it.
     */
    public static final String REFUSAL_ATTRIBUTE = "io.sentinel.spring.webflux.RefusalWriter";

    private final HttpRefusals refusals;
    private final @Nullable BlockRequestHandler configured;
    private final @Nullable BlockPage page;
    private final ServerResponse.Context rendering;
    private final Supplier<FirstExceptionHandlers> first;
    private final CallbackFaults faults =
            new CallbackFaults(BlockRequestHandler.class, "The client gets the default refusal");

    /**
     * @param rendering has the codecs and views that a handler's responses are written with
     * @param beans has the application's exception handlers, which are looked up when they are first needed
     */
    public RefusalWriter(
            HttpRefusals refusals,
            @Nullable BlockRequestHandler configured,
            @Nullable BlockPage page,
            ServerResponse.Context rendering,
            ListableBeanFactory beans) {
        this.refusals = refusals;
        this.configured = configured;
        this.page = page;
        this.rendering = rendering;
        this.first = SingletonSupplier.of(() -> new FirstExceptionHandlers(beans, this));
    }

    /**
     * Writes the answer. What a handler fails with is signalled, and becomes the default refusal if it gets as far as
     * {@link #handle}.
     *
     * @param preferred takes the place of the bean and the block page if it is set
     */
    public Mono<Void> write(
            ServerWebExchange exchange, BlockException refusal, @Nullable BlockRequestHandler preferred) {
        return Mono.defer(() -> {
            begin(exchange, refusal);
            return first.get().offer(exchange, refusal, () -> writeOwn(exchange, refusal, preferred));
        });
    }

    private static void begin(ServerWebExchange exchange, BlockException refusal) {
        exchange.getAttributes().put(REFUSAL_ATTRIBUTE, refusal);
        exchange.getResponse().getHeaders().clearContentHeaders();
        RequestQuotas quotas = FilterGuard.quotasOf(exchange);
        if (quotas != null) {
            quotas.refused(refusal);
        }
    }

    private Mono<Void> writeOwn(
            ServerWebExchange exchange, BlockException refusal, @Nullable BlockRequestHandler preferred) {
        return chosenResponse(exchange, refusal, preferred)
                .map(answer -> answer.writeTo(exchange, rendering))
                .defaultIfEmpty(writeDefault(exchange, refusal))
                .flatMap(Function.identity());
    }

    /** What {@link #write} answers when no exception handler does, for the caller to write. It is never empty. */
    public Mono<ServerResponse> responseTo(
            ServerWebExchange exchange, BlockException refusal, @Nullable BlockRequestHandler preferred) {
        return chosenResponse(exchange, refusal, preferred)
                .switchIfEmpty(Mono.defer(() -> asResponse(refusals.responseTo(refusal))));
    }

    public static Mono<ServerResponse> asResponse(HttpRefusal answer) {
        return ServerResponse.status(answer.status())
                .headers(headers -> answer.headers().forEach(headers::set))
                .bodyValue(answer.body().getBytes(StandardCharsets.US_ASCII));
    }

    /** Empty if the default refusal is due. */
    private Mono<ServerResponse> chosenResponse(
            ServerWebExchange exchange, BlockException refusal, @Nullable BlockRequestHandler preferred) {
        BlockRequestHandler handler = preferred == null ? configured : preferred;
        if (handler != null) {
            return Mono.defer(() -> handler.handleRequest(exchange, refusal));
        }
        URI uri = exchange.getRequest().getURI();
        return page == null || page.isAt(uri.getHost(), uri.getRawPath())
                ? Mono.empty()
                : ServerResponse.status(HttpStatus.FOUND)
                        .header(HttpHeaders.LOCATION, page.location())
                        .build();
    }

    /** Writes the RFC 9457 problem, unless the response has begun. */
    public Mono<Void> writeDefault(ServerWebExchange exchange, BlockException refusal) {
        ServerHttpResponse response = exchange.getResponse();
        return Mono.defer(() -> {
            if (response.isCommitted()) {
                return Mono.empty();
            }
            HttpRefusal answer = refusals.responseTo(refusal);
            byte[] body = answer.body().getBytes(StandardCharsets.US_ASCII);
            response.setStatusCode(HttpStatusCode.valueOf(answer.status()));
            answer.headers().forEach(response.getHeaders()::set);
            response.getHeaders().setContentLength(body.length);
            return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
        });
    }

    static boolean hasBeenOffered(ServerWebExchange exchange) {
        return exchange.getAttribute(REFUSAL_ATTRIBUTE) != null;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable thrown) {
        return Mono.deferContextual(subscriber -> {
            BlockException offered = exchange.getAttribute(REFUSAL_ATTRIBUTE);
            if (offered != null) {
                return insteadOfTheHandler(exchange, offered, thrown);
            }
            RequestWatch<?> watch = RequestWatch.find(subscriber);
            if (watch != null) {
                watch.note(thrown);
            }
            BlockException refusal = HttpRefusals.unansweredIn(thrown);
            if (refusal == null || exchange.getResponse().isCommitted()) {
                return Mono.error(thrown);
            }
            begin(exchange, refusal);
            return first.get()
                    .offerToTheRest(
                            exchange, refusal, () -> writeOwn(exchange, refusal, WebFluxCallbackManager.blockHandler))
                    .onErrorResume(fault -> insteadOfTheHandler(exchange, refusal, fault));
        });
    }

    /** A handler that signals a {@code ResponseStatusException} has chosen the answer, for the error handlers to write. */
    private Mono<Void> insteadOfTheHandler(ServerWebExchange exchange, BlockException refusal, Throwable thrown) {
        if (exchange.getResponse().isCommitted() || HttpRefusals.choosesItsStatus(thrown)) {
            return Mono.error(thrown);
        }
        if (!BlockException.isBlockException(thrown)) {
            faults.report(thrown);
        }
        return writeDefault(exchange, refusal);
    }
}
