package io.sentinel.it.dubbo;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.example.inventory.Inventory;
import com.google.protobuf.StringValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.RpcContext;
import org.apache.dubbo.rpc.service.EchoService;
import org.apache.dubbo.rpc.service.GenericService;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no rule, the same calls give the same answers with the starter on both sides and on neither. */
class NoRuleIT {

    private static final String[] ONE_STRING = {"java.lang.String"};

    private record Client(Inventory typed, GenericService generic) {}

    private interface Call {
        Object make(Client client) throws Exception;
    }

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    @TestFactory
    Stream<DynamicTest> overDubbo() {
        return compare("dubbo", unaryCalls());
    }

    @TestFactory
    Stream<DynamicTest> overTriple() {
        Map<String, Call> calls = unaryCalls();
        calls.put("protobuf", client -> client.typed.findMessage(StringValue.of("a")));
        calls.put("a protobuf method's exception", client -> client.typed.findMessage(StringValue.of("broken")));
        calls.put("a stream", client -> chat(client, "a", "订单", ""));
        calls.put("a stream's exception", client -> chat(client, "broken"));
        return compare("tri", calls);
    }

    private static Map<String, Call> unaryCalls() {
        Map<String, Call> calls = new LinkedHashMap<>();
        calls.put("text", client -> client.typed.find("a+b %20 订单"));
        calls.put("null", client -> client.typed.find(null));
        calls.put("a large argument", client -> client.typed.find("x".repeat(200_000)));
        calls.put("arrays", client -> client.typed.count(new String[] {"a", null}, null));
        calls.put("an unchecked exception", client -> client.typed.find("broken"));
        calls.put("a checked exception", client -> client.typed.reserve("a"));
        calls.put("a response attachment", client -> client.typed.find("attachment"));
        calls.put("the attachments that arrive", client -> client.typed.find("attachments"));
        calls.put("an echo", client -> ((EchoService) client.typed).$echo("ping"));
        calls.put("generic", client -> client.generic.$invoke("find", ONE_STRING, new Object[] {"a"}));
        calls.put("generic with no types", client -> client.generic.$invoke("find", null, new Object[] {"a"}));
        calls.put("a generic exception", client -> client.generic.$invoke("reserve", ONE_STRING, new Object[] {"a"}));
        calls.put("an unknown method", client -> client.generic.$invoke("nothing", ONE_STRING, new Object[] {"a"}));
        putAsync(calls, "a future", client -> client.typed.findLater("a"));
        putAsync(calls, "a failed future", client -> client.typed.findLater("broken"));
        putAsync(calls, "a future's attachment", client -> client.typed.findLater("attachment"));
        putAsync(
                calls,
                "generic and async",
                client -> client.generic.$invokeAsync("findLater", ONE_STRING, new Object[] {"a"}));
        return calls;
    }

    /** Which thread sees the reply's attachments depends on when it comes, so the call is made in both orders. */
    private static void putAsync(Map<String, Call> calls, String name, Function<Client, CompletableFuture<?>> call) {
        calls.put(
                name + ", answered early",
                client ->
                        ReplyOrder.early(() -> withCallback(call.apply(client))).get());
        calls.put(
                name + ", answered late",
                client ->
                        ReplyOrder.late(() -> withCallback(call.apply(client))).get());
    }

    /** What a callback on the future sees. */
    private static CompletableFuture<List<Object>> withCallback(CompletableFuture<?> future) {
        return future.handle((answer, thrown) -> Arrays.asList(answer, describe(thrown), responseAttachments()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"dubbo", "tri"})
    void dubboItselfGivesTheCallersThreadTheAttachmentsOfAnEarlyReplyAlone(String protocol) throws Exception {
        Inventory plain = Unguarded.inventoryAt(Unguarded.url(protocol));
        Callable<CompletableFuture<Map<String, Object>>> call =
                () -> plain.findLater("attachment").thenApply(answer -> responseAttachments());

        assertThat(ReplyOrder.early(call).get()).containsEntry("shelf", "7");
        assertThat(responseAttachments()).containsEntry("shelf", "7");

        assertThat(ReplyOrder.late(call).get()).containsEntry("shelf", "7");
        assertThat(responseAttachments()).isEmpty();
    }

    private static Object chat(Client client, String... messages) throws Exception {
        Replies<String> replies = new Replies<>();
        StreamObserver<String> requests = client.typed.chat(replies);
        Arrays.stream(messages).forEach(requests::onNext);
        requests.onCompleted();
        Throwable error = replies.ended.get(PATIENCE.toSeconds(), SECONDS);
        return List.of(requests.getClass(), replies.received, describe(error));
    }

    private static Stream<DynamicTest> compare(String protocol, Map<String, Call> calls) {
        Client guarded = new Client(
                Shop.inventory(protocol),
                Shop.CONSUMER.refer(Shop.url(protocol), reference -> reference.setGeneric("true")));
        Client plain = new Client(
                Unguarded.inventoryAt(Unguarded.url(protocol)),
                Unguarded.refer(Unguarded.url(protocol), reference -> reference.setGeneric("true")));
        return calls.entrySet().stream()
                .map(call -> dynamicTest(call.getKey(), () -> {
                    long before = Shop.CONSUMER.counts(Node.SERVICE).passed();

                    assertThat(observe(call.getValue(), guarded)).isEqualTo(observe(call.getValue(), plain));

                    assertThat(Shop.CONSUMER.counts(Node.SERVICE).passed() - before)
                            .as("guarded calls")
                            .isEqualTo(call.getKey().equals("an echo") ? 0 : 1);
                }));
    }

    /** The answer or the exception, and the response's attachments. */
    private static List<Object> observe(Call call, Client client) {
        RpcContext.removeContext();
        RpcContext.getClientAttachment().setAttachment("tenant", "acme");
        Object answer;
        try {
            answer = call.make(client);
        } catch (Exception thrown) {
            answer = describe(thrown);
        }
        return Arrays.asList(withoutOurAttachment(answer), responseAttachments());
    }

    private static Map<String, Object> responseAttachments() {
        Map<String, Object> attachments =
                new TreeMap<>(RpcContext.getClientResponseContext().getObjectAttachments());
        // This is the reply's size, and a stack trace has the frames of our filters.
        attachments.remove("output");
        return attachments;
    }

    /** The one attachment that a provider's code can see of us. */
    private static Object withoutOurAttachment(Object answer) {
        return answer instanceof String text ? text.replaceAll("(?i)dubboApplication=orders, ", "") : answer;
    }

    /** Some messages quote the provider's URL or a stack trace, which differ between two applications. */
    private static List<String> describe(Throwable thrown) {
        List<String> causes = new ArrayList<>();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            causes.add(cause.toString().replaceFirst("(?s)(\\n|dubbo\\.test|127\\.0\\.0\\.1).*", ""));
        }
        return causes;
    }
}
