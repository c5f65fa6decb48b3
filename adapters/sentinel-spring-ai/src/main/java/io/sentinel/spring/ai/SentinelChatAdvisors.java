package io.sentinel.spring.ai;

import io.sentinel.Sentinel;
import java.util.List;
import org.springframework.ai.chat.client.advisor.api.Advisor;

/**
 * Makes each request to a model a guarded call, and {@linkplain io.sentinel.Entry#charge charges} its tokens. The starter
 * adds these advisors to Spring AI's {@code ChatClient.Builder} bean. A client that is built by hand needs them too:
 *
 * <pre>{@code
 * ChatClient.builder(model).defaultAdvisors(SentinelChatAdvisors.of(sentinel)).build()
 * }</pre>
 */
public final class SentinelChatAdvisors {

    /** The resource of every request to a model. */
    public static final String RESOURCE = "spring-ai:chat";

    /** The advisor parameter whose value becomes the call's one argument, for a quota with {@code per: argument:0}. */
    public static final String CALLER = "sentinel.caller";

    private SentinelChatAdvisors() {}

    /** Each has its own place in the chain, whatever the order in which advisors are added. */
    public static List<Advisor> of(Sentinel sentinel) {
        return List.of(new ContextAdvisor(), new TokenAdvisor(sentinel));
    }
}
