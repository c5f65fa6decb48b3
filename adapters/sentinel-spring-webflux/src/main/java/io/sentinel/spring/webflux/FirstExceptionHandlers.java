package io.sentinel.spring.webflux;

import io.sentinel.block.BlockException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/**
 * The application's {@link WebExceptionHandler}s that have the highest precedence, which is how it asks to answer
 * refusals itself. They are called directly, because a refusal that was signalled would meet every catch-all in advice
 * and filters on its way to them.
 */
final class FirstExceptionHandlers {

    private final List<WebExceptionHandler> all;

    /** Those that share the writer's order but were registered later, so that Spring asks them after it. */
    private final List<WebExceptionHandler> behindTheWriter;

    FirstExceptionHandlers(ListableBeanFactory beans, RefusalWriter writer) {
        Map<String, WebExceptionHandler> byName =
                BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, WebExceptionHandler.class);
        List<WebExceptionHandler> first = byName.entrySet().stream()
                .filter(bean -> orderOf(beans, bean.getKey(), bean.getValue()) == Ordered.HIGHEST_PRECEDENCE)
                .map(Map.Entry::getValue)
                .toList();
        this.all =
                first.stream().filter(each -> !(each instanceof RefusalWriter)).toList();
        this.behindTheWriter = first.subList(first.indexOf(writer) + 1, first.size());
    }

    /** As Spring has it, an annotation on the bean's factory method counts too. */
    private static int orderOf(ListableBeanFactory beans, String name, WebExceptionHandler handler) {
        Order declared = beans.findAnnotationOnBean(name, Order.class);
        if (declared != null) {
            return declared.value();
        }
        return handler instanceof Ordered ordered ? ordered.getOrder() : Ordered.LOWEST_PRECEDENCE;
    }

    /** Asks each in turn, and runs {@code otherwise} if all pass the refusal on. Any other error is signalled. */
    Mono<Void> offer(ServerWebExchange exchange, BlockException refusal, Supplier<Mono<Void>> otherwise) {
        return offer(all, exchange, refusal, otherwise);
    }

    /** For a refusal that Spring has already shown to the handlers in front of the writer. */
    Mono<Void> offerToTheRest(ServerWebExchange exchange, BlockException refusal, Supplier<Mono<Void>> otherwise) {
        return offer(behindTheWriter, exchange, refusal, otherwise);
    }

    private static Mono<Void> offer(
            List<WebExceptionHandler> handlers,
            ServerWebExchange exchange,
            BlockException refusal,
            Supplier<Mono<Void>> otherwise) {
        if (handlers.isEmpty()) {
            return otherwise.get();
        }
        return Mono.defer(() -> handlers.get(0).handle(exchange, refusal))
                .onErrorResume(
                        BlockException.class,
                        passedOn -> offer(handlers.subList(1, handlers.size()), exchange, refusal, otherwise));
    }
}
