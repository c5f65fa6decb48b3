package io.sentinel.dubbo;

import static io.sentinel.dubbo.Shop.CONSUMER;
import static io.sentinel.dubbo.Shop.PROVIDER;
import static io.sentinel.dubbo.Shop.WAREHOUSE;
import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static io.sentinel.it.dubbo.Node.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.example.inventory.Inventory;
import io.sentinel.block.FlowException;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.dubbo.Node;
import io.sentinel.it.dubbo.Replies;
import io.sentinel.it.servers.Link;
import io.sentinel.rule.FlowRule;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.protocol.tri.ClientStreamObserver;
import org.apache.dubbo.rpc.protocol.tri.observer.ClientCallToObserverAdapter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/**
 * A Triple stream is one entry on each side, however it ends.
 *
 * <p>A test lets one stream fail before it opens the next. While a stream is reset, Dubbo 3.3.7 can hold back a reply on
 * another one until its next write, with or without our filters.
 */
@ExtendWith(OutputCaptureExtension.class)
class StreamsTest {

    private static final String OBSERVER = "org.apache.dubbo.common.stream.StreamObserver";
    private static final String WATCH = SERVICE + ":watch(java.lang.String," + OBSERVER + ")";
    private static final String CHAT = SERVICE + ":chat(" + OBSERVER + ")";

    private final Inventory inventory = Shop.inventory("tri");
    private final Replies<String> replies = new Replies<>();

    @BeforeEach
    void startAfresh() {
        WAREHOUSE.watchers.clear();
        Shop.startAfresh();
    }

    private StreamObserver<String> watching(Inventory through) {
        through.watch("a", replies);
        eventually(() -> assertThat(replies.received).containsExactly("watching"));
        assertThat(PROVIDER.inFlight(WATCH)).isEqualTo(1);
        assertThat(CONSUMER.inFlight(WATCH)).isEqualTo(1);
        return WAREHOUSE.watchers.remove();
    }

    private static void assertBothEnded(String resource, int completed, int failed) {
        PROVIDER.assertEnded(resource, 1, completed, failed);
        CONSUMER.assertEnded(resource, 1, completed, failed);
    }

    @Test
    void theEntryLastsUntilTheProviderCompletes() {
        watching(inventory).onCompleted();

        assertThat(replies.ended).succeedsWithin(PATIENCE).isNull();
        assertBothEnded(WATCH, 1, 0);
    }

    @Test
    void aLateErrorIsAFailure() {
        watching(inventory).onError(new IllegalStateException("The feed broke"));

        assertThat(replies.ended).succeedsWithin(PATIENCE).isNotNull();
        assertBothEnded(WATCH, 1, 1);
    }

    @Test
    void aCancelledStreamIsNeitherSuccessNorFailure() {
        watching(inventory);

        replies.cancel(new CancellationException());

        assertBothEnded(WATCH, 0, 0);
    }

    @Test
    void aLostConnectionFreesBothSlots() throws Exception {
        Inventory relayed;
        // Dubbo 3.2 never stops trying the port, so it must be one that no later server gets.
        try (Link link = new Link(Ports.free(), Shop.PORTS.get("tri"))) {
            relayed = CONSUMER.refer("tri://dubbo.test:" + link.port(), reference -> {});
            watching(relayed);
        }

        PROVIDER.assertEnded(WATCH, 1, 0, 0);
        CONSUMER.assertEnded(WATCH, 1, 1, 1);
        Node.stopReconnecting(relayed);
    }

    @Test
    void requestsAreHandledInTheCallsContext() {
        StreamObserver<String> requests = inventory.chat(replies);
        requests.onNext("context");
        eventually(() -> assertThat(replies.received).containsExactly(CHAT + " from orders"));
        assertThat(PROVIDER.inFlight(CHAT)).isEqualTo(1);

        requests.onCompleted();

        assertBothEnded(CHAT, 1, 0);
    }

    @Test
    void aHandlerThatThrowsFailsTheStream() {
        inventory.chat(replies).onNext("broken");

        assertBothEnded(CHAT, 1, 1);
    }

    @Test
    void aStreamThatIsClosedBeforeItsFirstRequestFreesItsSlot() {
        inventory.chat(new Replies<>()).onCompleted();
        inventory.chat(new Replies<>()).onError(new CancellationException());
        inventory.chat(replies);
        replies.cancel(new CancellationException());

        CONSUMER.assertEnded(CHAT, 3, 0, 0);
    }

    @Test
    void theCallerKeepsItsControlOfTheStream() {
        CompletableFuture<ClientStreamObserver<String>> control = new CompletableFuture<>();
        Replies<String> controlling = new Replies<>() {
            @Override
            public void beforeStart(ClientCallToObserverAdapter<String> requests) {
                control.complete(requests);
            }
        };

        StreamObserver<String> requests = inventory.chat(controlling);
        requests.onNext("a");
        eventually(() -> assertThat(controlling.received).containsExactly("found a"));
        assertThat(requests).isSameAs(control.join());
        requests.onError(new CancellationException());

        assertBothEnded(CHAT, 0, 0);
    }

    @Test
    void aProvidersRefusalReachesTheObserverTypedAndIsNotLogged(CapturedOutput log) {
        PROVIDER.load(FlowRule.rate(SERVICE, 0));
        Replies<String> chat = new Replies<>();

        inventory.watch("a", replies);
        assertThat(replies.ended).succeedsWithin(PATIENCE).isInstanceOf(FlowException.class);

        inventory.chat(chat).onNext("a");
        assertThat(chat.ended).succeedsWithin(PATIENCE).isInstanceOf(FlowException.class);
        CONSUMER.assertEnded(SERVICE, 2, 0, 0);
        assertThat(log.getAll()).doesNotContain("NullPointerException", "SentinelBlockException");
    }

    @Test
    void theConsumersOwnRefusalIsThrown() {
        CONSUMER.load(FlowRule.rate(SERVICE, 0));

        assertThatThrownBy(() -> inventory.watch("a", replies)).isInstanceOf(FlowException.class);
        assertThatThrownBy(() -> inventory.chat(replies)).isInstanceOf(FlowException.class);
    }

    @Test
    void aRefusalInsideTheProviderEndsTheStreamAsARefusal() {
        PROVIDER.load(FlowRule.rate("database", 0));
        Replies<String> chat = new Replies<>();

        inventory.chat(chat).onNext("database");
        assertThat(chat.ended).succeedsWithin(PATIENCE).isInstanceOf(FlowException.class);

        watching(inventory).onError(catchThrowable(() -> PROVIDER.engine().entry("database")));
        assertThat(replies.ended).succeedsWithin(PATIENCE).isInstanceOf(FlowException.class);
        assertBothEnded(CHAT, 0, 0);
        assertBothEnded(WATCH, 0, 0);
    }

    @Test
    void anErrorFromAHandlerFreesTheProvidersSlot() {
        inventory.chat(replies).onNext("missing class");

        PROVIDER.assertEnded(CHAT, 1, 1, 1);
        replies.cancel(new CancellationException());
    }
}
