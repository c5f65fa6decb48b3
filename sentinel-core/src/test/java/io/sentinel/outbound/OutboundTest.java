package io.sentinel.outbound;

import static io.sentinel.outbound.AttemptResult.CANCELLED;

import io.sentinel.AsyncEntry;
import io.sentinel.EngineTest;
import io.sentinel.metric.OutboundStatus;
import io.sentinel.spi.OutboundEvent;
import io.sentinel.spi.OutboundEvent.Kind;
import io.sentinel.spi.SentinelListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** An engine with every part on, and the steps that an adapter takes. The fixed name makes its random choices repeat. */
abstract class OutboundTest extends EngineTest {

    static final String SECRET = "a secret for these tests";
    static final long MILLISECOND = 1_000_000;

    final List<OutboundEvent> events = new CopyOnWriteArrayList<>();

    @BeforeEach
    final void turnOn() {
        configure(settings -> settings);
    }

    final void configure(UnaryOperator<OutboundSettings.Builder> change) {
        OutboundSettings settings =
                change.apply(OutboundSettings.builder().all(true)).build();
        rebuild(builder -> builder.appName("test").outbound(settings));
        engine.extensions().addListener(new SentinelListener() {
            @Override
            public void onOutboundEvent(OutboundEvent event) {
                events.add(event);
            }
        });
    }

    final List<String> subjectsOf(Kind kind) {
        return events.stream()
                .filter(event -> event.kind() == kind)
                .map(OutboundEvent::subject)
                .toList();
    }

    final AsyncEntry arrive(Map<String, String> headers) {
        return engine.asyncEntry(inbound("/shop").parts((part, name) -> headers.get(name)));
    }

    final AsyncEntry arriveWithin(long millis) {
        return arrive(Map.of("sentinel-timeout", Long.toString(millis)));
    }

    final RemoteCall read(AsyncEntry within) {
        return engine.outbound().call("stock", "GET:/items", within == null ? null : within.getAsyncContext(), true);
    }

    final RemoteCall write(AsyncEntry within) {
        return engine.outbound().call("stock", "POST:/items", within == null ? null : within.getAsyncContext(), false);
    }

    static Map<String, String> headersOf(RemoteCall call) {
        Map<String, String> headers = new HashMap<>();
        Attempt attempt = call.begin(null);
        attempt.propagate(headers::put);
        attempt.end(CANCELLED);
        return headers;
    }

    final Map<String, String> replyOf(AsyncEntry entry) {
        Map<String, String> headers = new HashMap<>();
        engine.outbound().reply(entry.getAsyncContext(), headers::put);
        return headers;
    }

    static List<String> instances(int count) {
        return IntStream.range(0, count).mapToObj(i -> "i" + i).toList();
    }

    final OutboundStatus.Service stock() {
        return engine.outbound().status().services().get(0);
    }
}
