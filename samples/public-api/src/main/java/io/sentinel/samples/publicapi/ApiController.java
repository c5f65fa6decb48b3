package io.sentinel.samples.publicapi;

import io.sentinel.Entry;
import io.sentinel.Sentinel;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

@RestController
class ApiController {

    private final ChatClient chat;
    private final Sentinel sentinel;

    /** The builder already has Sentinel's advisors. */
    ApiController(ChatClient.Builder chat, Sentinel sentinel) {
        this.chat = chat.build();
        this.sentinel = sentinel;
    }

    @GetMapping("/api/weather")
    String weather() {
        return "Sunny\n";
    }

    @GetMapping("/api/chat")
    String chat(@RequestParam String question) {
        return chat.prompt(question).call().content() + "\n";
    }

    @GetMapping(path = "/api/chat/stream", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream(@RequestParam String question) {
        return chat.prompt(question).stream().content();
    }

    @GetMapping("/api/export")
    String export(@RequestParam int days) {
        try (Entry entry = sentinel.entry("export")) {
            long rows = 24L * days;
            entry.charge(rows);
            return "Exported " + rows + " rows\n";
        }
    }
}
