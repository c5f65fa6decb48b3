package io.sentinel.spring.ai;

import io.sentinel.Entry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.Prompt;

/**
 * The tokens of one request to a model. It is the model's own figure where there is one. Many models give theirs only
 * in a stream's last chunk, or not at all, so hanging up early must not be free: the text is then counted instead.
 */
final class TokenCount {

    /** The usual rule of thumb for English. A tokenizer would be another model's, and no more right. */
    private static final int ASCII_CHARACTERS_PER_TOKEN = 4;

    private final Prompt prompt;
    private long reported;
    private long replyQuarters;
    private boolean answered;
    private boolean charged;

    TokenCount(Prompt prompt) {
        this.prompt = prompt;
    }

    /** A stream's figures are running totals. */
    synchronized void add(@Nullable ChatResponse response) {
        if (response != null) {
            answered = true;
            reported = Math.max(
                    reported,
                    Objects.requireNonNullElse(response.getMetadata().getUsage().getTotalTokens(), 0));
            response.getResults()
                    .forEach(result ->
                            replyQuarters += quartersOf(result.getOutput().getText()));
        }
    }

    /** A request that failed before any answer costs no tokens. */
    synchronized void chargeTo(Entry entry) {
        if (answered) {
            chargeOnce(entry, reported > 0 ? reported : estimate());
        }
    }

    /** What the model has reported so far may be the prompt alone. */
    synchronized void chargeAbandonedTo(Entry entry) {
        chargeOnce(entry, Math.max(reported, estimate()));
    }

    private void chargeOnce(Entry entry, long tokens) {
        if (!charged) {
            charged = true;
            entry.charge(tokens);
        }
    }

    private long estimate() {
        return (quartersOf(prompt.getContents()) + replyQuarters + ASCII_CHARACTERS_PER_TOKEN - 1)
                / ASCII_CHARACTERS_PER_TOKEN;
    }

    /** In quarters of a token. Other scripts take about a token for each character. */
    private static long quartersOf(@Nullable String text) {
        return text == null
                ? 0
                : text.codePoints()
                        .mapToLong(character -> character < 128 ? 1 : ASCII_CHARACTERS_PER_TOKEN)
                        .sum();
    }
}
