package io.sentinel.dubbo;

import static io.sentinel.dubbo.Shop.CONSUMER;
import static io.sentinel.dubbo.Shop.PROVIDER;
import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.inventory.DubboShelfTriple;
import com.example.inventory.Shelf;
import com.google.protobuf.StringValue;
import io.sentinel.block.FlowException;
import io.sentinel.it.dubbo.Node;
import io.sentinel.it.dubbo.Replies;
import io.sentinel.rule.FlowRule;
import java.util.List;
import org.apache.dubbo.common.stream.StreamObserver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A service from a {@code .proto} file. Its descriptors name only the request, and give each method two names. */
class StubsTest {

    private static final String SHELF = Shelf.class.getName();
    private static final String GET = SHELF + ":Get(com.google.protobuf.StringValue)";
    private static final String WATCH = GET.replace("Get", "Watch");
    private static final String CHAT = GET.replace("Get", "Chat");
    private static final StringValue SKU = StringValue.of("a");

    private static final DubboShelfTriple.Stub STUB = stubOf(CONSUMER);

    private final Replies<StringValue> replies = new Replies<>();

    private static DubboShelfTriple.Stub stubOf(Node node) {
        return node.refer(Shop.url("tri"), reference -> reference.setInterface(Shelf.class));
    }

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    @Test
    void aServersStreamIsOneEntryOnEachSideUntilItCloses() {
        STUB.watch(SKU, replies);
        eventually(() -> assertThat(Shop.SHELF.watchers).hasSize(1));
        assertThat(CONSUMER.inFlight(WATCH)).isEqualTo(1);
        assertThat(PROVIDER.inFlight(WATCH)).isEqualTo(1);

        Shop.SHELF.watchers.remove().onError(new IllegalStateException("The feed broke"));

        CONSUMER.assertEnded(WATCH, 1, 1, 1);
        PROVIDER.assertEnded(WATCH, 1, 1, 1);
    }

    @Test
    void aTwoWayStreamIsOneEntryOnEachSideUntilItCloses() {
        StreamObserver<StringValue> requests = STUB.chat(replies);
        requests.onNext(SKU);
        eventually(() -> assertThat(replies.received).containsExactly(SKU));
        assertThat(CONSUMER.inFlight(CHAT)).isEqualTo(1);

        requests.onCompleted();

        CONSUMER.assertEnded(CHAT, 1, 1, 0);
        PROVIDER.assertEnded(CHAT, 1, 1, 0);
    }

    @Test
    void aStreamsRefusalArrivesTyped() {
        PROVIDER.load(FlowRule.rate(WATCH, 0));

        STUB.watch(SKU, replies);

        assertThat(replies.ended).succeedsWithin(PATIENCE).isInstanceOf(FlowException.class);
        CONSUMER.assertEnded(WATCH, 1, 0, 0);
    }

    @Test
    void aMethodHasOneLimitUnderAllItsNames() {
        assertThat(STUB.getByItsOtherName(SKU)).isEqualTo(SKU);

        for (Node refusing : List.of(PROVIDER, CONSUMER)) {
            refusing.load(FlowRule.rate(GET, 0));

            assertThatThrownBy(() -> STUB.get(SKU)).isInstanceOf(FlowException.class);
            assertThatThrownBy(() -> STUB.getByItsOtherName(SKU)).isInstanceOf(FlowException.class);
            assertThat(STUB.getAsync(SKU))
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withCauseInstanceOf(FlowException.class);
            assertThat(refusing.counts(GET).refused()).isEqualTo(3);
            assertThat(new DubboResources(refusing.module()).names())
                    .filteredOn(name -> name.startsWith(SHELF))
                    .containsExactlyInAnyOrder(SHELF, GET, WATCH, CHAT);
        }
    }

    @Test
    void aCallToItsOwnApplicationIsChargedOnce() {
        PROVIDER.load(FlowRule.concurrency(GET, 1));

        assertThat(stubOf(PROVIDER).get(SKU)).isEqualTo(SKU);

        PROVIDER.assertEnded(GET, 1, 1, 0);
    }
}
