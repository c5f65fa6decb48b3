package io.sentinel.spring.ai;

import io.sentinel.Context;
import io.sentinel.reactor.ReactorContexts;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;

/**
 * Moves the context of a servlet request from its thread into the stream. It comes first, because later advisors change
 * threads, and the tokens would then be charged to nobody.
 */
final class ContextAdvisor implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        Context caller = Context.current();
        return chain.nextStream(request)
                .contextWrite(stream -> caller == null || ReactorContexts.get(stream) != null
                        ? stream
                        : ReactorContexts.put(stream, caller));
    }

    @Override
    public String getName() {
        return "SentinelContextAdvisor";
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }
}
