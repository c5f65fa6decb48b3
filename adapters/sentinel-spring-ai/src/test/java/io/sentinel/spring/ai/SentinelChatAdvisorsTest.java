package io.sentinel.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.block.QuotaException;
import io.sentinel.reactor.ReactorContexts;
import io.sentinel.rule.QuotaRule;
import io.sentinel.time.ManualTimeSource;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;

@Timeout(60)
class SentinelChatAdvisorsTest {

    private final Sentinel sentinel =
            Sentinel.builder().timeSource(new ManualTimeSource()).build();

    private Flux<ChatResponse> reply = Flux.just(chunk("Hello", 0), chunk(" there", 40), chunk("", 70));

    private final ChatClient.Builder builder = ChatClient.builder(new ChatModel() {
                @Override
                public ChatResponse call(Prompt prompt) {
                    return reply.blockLast();
                }

                @Override
                public Flux<ChatResponse> stream(Prompt prompt) {
                    return reply;
                }
            })
            .defaultAdvisors(SentinelChatAdvisors.of(sentinel));

    private static ChatResponse chunk(String text, int tokens) {
        return new ChatResponse(
                List.of(new Generation(new AssistantMessage(text))),
                ChatResponseMetadata.builder()
                        .usage(new DefaultUsage(0, tokens))
                        .build());
    }

    @BeforeEach
    void loadRules() {
        sentinel.rules()
                .load(
                        QuotaRule.of("users", "100/day")
                                .setResources(List.of(SentinelChatAdvisors.RESOURCE))
                                .setPer("argument:0")
                                .setCost("charged"),
                        QuotaRule.of("route", "1000/day")
                                .setResources(List.of("/chat"))
                                .setCost("charged"),
                        QuotaRule.of("calls", "10/s").setResources(List.of("/chat")));
    }

    @AfterEach
    void close() {
        sentinel.close();
    }

    private ChatClient.ChatClientRequestSpec ask() {
        return builder.build()
                .prompt("12345678")
                .advisors(advisors -> advisors.param(SentinelChatAdvisors.CALLER, "ann"));
    }

    private long used(String quota) {
        return sentinel.quotas()
                .account(quota, "ann")
                .orElseThrow()
                .usage()
                .join()
                .get(0)
                .used();
    }

    @Test
    void chargesAChatAndRefusesTheCallerInDebt() {
        ask().call().content();
        ask().call().content();

        assertThat(used("users")).isEqualTo(140);
        assertThatThrownBy(() -> ask().call().content()).isInstanceOf(QuotaException.class);
        assertThatThrownBy(() -> ask().stream().content().blockLast())
                .satisfies(thrown -> assertThat(BlockException.find(thrown)).isPresent());
    }

    @Test
    void chargesAStreamToTheThreadsRequestThoughOtherAdvisorsChangeThreads() {
        builder.defaultAdvisors(MessageChatMemoryAdvisor.builder(
                        MessageWindowChatMemory.builder().build())
                .build());
        try (Entry route = sentinel.entry("/chat")) {
            assertThat(ask().stream().content().collectList().block()).containsExactly("Hello", " there");
        }

        assertThat(List.of(used("users"), used("route"), used("calls"))).containsExactly(70L, 70L, 1L);
    }

    @Test
    void chargesAStreamToTheSubscribersRequest() {
        AsyncEntry route = sentinel.asyncEntry(EntryRequest.of("/chat"));
        ask().stream()
                .content()
                .contextWrite(stream -> ReactorContexts.put(stream, route.getAsyncContext()))
                .blockLast();

        assertThat(used("route")).isEqualTo(70);
    }

    @Test
    void countsTheTextIfTheModelReportsNothing() {
        reply = Flux.just(chunk("12345678", 0), chunk("你好", 0));
        ask().stream().content().blockLast();

        assertThat(used("users")).isEqualTo(2 + 2 + 2);
    }

    @Test
    void hangingUpBeforeTheUsageIsNotFree() throws InterruptedException {
        CountDownLatch cancelled = new CountDownLatch(1);
        reply = Flux.just(chunk("x".repeat(400), 0)).concatWith(Flux.never()).doOnCancel(cancelled::countDown);
        ask().stream().content().blockFirst();
        cancelled.await();

        assertThat(used("users")).isEqualTo(102);
    }

    @Test
    void aModelThatFailsCostsNoTokensAndCountsAsAFailure() {
        reply = Flux.error(new IllegalStateException("down"));
        assertThatThrownBy(() -> ask().call().content()).hasMessage("down");

        assertThat(used("users")).isOne();
        assertThat(sentinel.statistics()
                        .totals(SentinelChatAdvisors.RESOURCE)
                        .counts()
                        .failed())
                .isOne();
    }
}
