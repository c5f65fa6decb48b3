package io.sentinel.spring.ai;

import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.reactor.SentinelReactorTransformer;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;

/**
 * Guards a request to the model, and charges its tokens. It comes last, so it sees each round of a chat that calls
 * tools, and the prompt with all that other advisors have added.
 */
final class TokenAdvisor implements CallAdvisor, StreamAdvisor {

    private final Sentinel sentinel;

    TokenAdvisor(Sentinel sentinel) {
        this.sentinel = sentinel;
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        Entry entry = sentinel.entry(entryFor(request));
        try {
            ChatClientResponse response = chain.nextCall(request);
            TokenCount tokens = new TokenCount(request.prompt());
            tokens.add(response.chatResponse());
            tokens.chargeTo(entry);
            return response;
        } catch (Throwable thrown) {
            entry.setError(thrown);
            throw thrown;
        } finally {
            entry.exit();
        }
    }

    /** The tokens are charged before the subscriber hears of the end, so its next request finds them spent. */
    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return Flux.deferContextual(stream -> {
                    Context admitted = ReactorContexts.get(stream);
                    Entry entry = admitted == null ? null : admitted.getCurEntry();
                    TokenCount tokens = new TokenCount(request.prompt());
                    return entry == null
                            ? chain.nextStream(request)
                            : chain.nextStream(request)
                                    .doOnNext(response -> tokens.add(response.chatResponse()))
                                    .doOnTerminate(() -> tokens.chargeTo(entry))
                                    .doOnCancel(() -> tokens.chargeAbandonedTo(entry));
                })
                .transform(SentinelReactorTransformer.of(sentinel, () -> entryFor(request)));
    }

    private static EntryRequest entryFor(ChatClientRequest request) {
        return EntryRequest.of(SentinelChatAdvisors.RESOURCE)
                .args(new Object[] {request.context().get(SentinelChatAdvisors.CALLER)});
    }

    @Override
    public String getName() {
        return "SentinelTokenAdvisor";
    }

    /** The advisor that calls the model has the lowest precedence. */
    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE - 1;
    }
}
