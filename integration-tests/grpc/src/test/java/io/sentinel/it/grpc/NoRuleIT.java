package io.sentinel.it.grpc;

import static io.sentinel.it.grpc.Catalogue.CHAT;
import static io.sentinel.it.grpc.Catalogue.FIND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.sentinel.grpc.SentinelGrpcServerInterceptor;
import io.sentinel.it.contract.Ports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** With no rule, the same calls give the same answers with the starter on both sides and on neither. */
class NoRuleIT {

    @TestFactory
    Stream<DynamicTest> variedCalls() {
        Shop.startAfresh();
        int port = Ports.free();
        ConfigurableApplicationContext off =
                Shop.start("off", port, Shop.Server.class, "spring.cloud.sentinel.enabled=false");
        assertThat(off.getBeansOfType(SentinelGrpcServerInterceptor.class)).isEmpty();
        Channel plain = Shop.channel(off, port);

        return calls().entrySet().stream()
                .map(call -> dynamicTest(call.getKey(), () -> {
                    long before = guardedCalls();

                    assertThat(observe(call.getValue(), Shop.CHANNEL)).isEqualTo(observe(call.getValue(), plain));

                    assertThat(guardedCalls()).isEqualTo(before + 1);
                }))
                .onClose(off::close);
    }

    private static long guardedCalls() {
        return Shop.CLIENT.engine().statistics().resources().values().stream()
                .mapToLong(traffic -> traffic.lastMinute().passed())
                .sum();
    }

    private static Map<String, Function<Channel, Object>> calls() {
        Map<String, Function<Channel, Object>> calls = new LinkedHashMap<>();
        for (String request : List.of("a+b %20 订单", "", "broken", "missing", "metadata", "with trailers")) {
            calls.put("unary: " + request, channel -> Shop.find(channel, request));
        }
        for (Status.Code code : List.of(Status.Code.CANCELLED, Status.Code.UNAVAILABLE, Status.Code.ABORTED)) {
            calls.put("unary: " + code, channel -> Shop.find(channel, "status " + code));
        }
        calls.put(
                "compressed",
                channel -> ClientCalls.blockingUnaryCall(
                        channel, FIND, CallOptions.DEFAULT.withCompression("gzip"), "x".repeat(200_000)));
        calls.put(
                "too large",
                channel -> ClientCalls.blockingUnaryCall(
                        channel, FIND, CallOptions.DEFAULT.withMaxInboundMessageSize(3), "a"));
        calls.put(
                "an unknown method",
                channel -> ClientCalls.blockingUnaryCall(
                        channel,
                        FIND.toBuilder()
                                .setFullMethodName("shop.Catalogue/Nothing")
                                .build(),
                        CallOptions.DEFAULT,
                        "a"));
        calls.put("no request", channel -> streamed(Replies.to(channel, FIND)));
        calls.put("a stream", channel -> streamed(Replies.to(channel, CHAT, "a", "", "订单")));
        calls.put("an empty stream", channel -> streamed(Replies.to(channel, CHAT)));
        calls.put("a stream's exception", channel -> streamed(Replies.to(channel, CHAT, "a", "missing")));
        return calls;
    }

    /** A chat's greeting quotes the origin, which only Sentinel knows. */
    private static Object streamed(Replies replies) {
        return List.of(
                replies.status().toString(), replies.received.stream().skip(1).toList());
    }

    /** The answer or the exception, and the response's headers and trailers. */
    private static List<Object> observe(Function<Channel, Object> call, Channel channel) {
        Metadata sent = new Metadata();
        sent.put(Metadata.Key.of("tenant", Metadata.ASCII_STRING_MARSHALLER), "acme");
        sent.put(Metadata.Key.of("tenant", Metadata.ASCII_STRING_MARSHALLER), "a+b");
        sent.put(Metadata.Key.of("key-bin", Metadata.BINARY_BYTE_MARSHALLER), new byte[] {0, -1});
        AtomicReference<Metadata> headers = new AtomicReference<>();
        AtomicReference<Metadata> trailers = new AtomicReference<>();
        List<String> thrown = new ArrayList<>();
        Object answer = null;
        try {
            answer = call.apply(ClientInterceptors.intercept(
                    channel,
                    MetadataUtils.newAttachHeadersInterceptor(sent),
                    MetadataUtils.newCaptureMetadataInterceptor(headers, trailers)));
        } catch (RuntimeException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                thrown.add(cause.toString());
            }
        }
        // The one header that we add.
        answer = answer instanceof String text ? text.replaceFirst(",sentinel-origin=[%\\w]+", "") : answer;
        return Arrays.asList(answer, thrown, String.valueOf(headers.get()), String.valueOf(trailers.get()));
    }
}
