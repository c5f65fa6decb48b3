package io.sentinel.samples.publicapi;

import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Stands in for a real model, so that the sample needs no account. Each answer takes 60 tokens. */
@Component
class CannedModel implements ChatModel {

    private static final int TOKENS = 60;

    @Override
    public ChatResponse call(Prompt prompt) {
        return reply("It depends.", TOKENS);
    }

    /** As with real models, only the last chunk says what the answer took. */
    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.just(reply("It", 0), reply(" depends.", TOKENS));
    }

    private static ChatResponse reply(String text, int tokens) {
        return new ChatResponse(
                List.of(new Generation(new AssistantMessage(text))),
                ChatResponseMetadata.builder()
                        .usage(new DefaultUsage(0, tokens))
                        .build());
    }
}
