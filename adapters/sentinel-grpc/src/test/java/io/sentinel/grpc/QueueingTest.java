package io.sentinel.grpc;

import static io.sentinel.it.grpc.Catalogue.CHAT;
import static io.sentinel.it.grpc.Catalogue.FIND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.MetadataUtils;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.it.grpc.Catalogue;
import io.sentinel.it.grpc.Node;
import io.sentinel.it.grpc.Replies;
import io.sentinel.rule.FlowRule;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain gRPC, with a server that runs its handlers on the transport thread, and one connection to it. */
class QueueingTest {

    private static final Node SERVER = Node.named("plain");
    private static final Node CLIENT = Node.named("plain");

    private static Server server;
    private static ManagedChannel connection;
    private static Channel channel;

    @BeforeAll
    static void start() throws IOException {
        Sentinel sentinel = SERVER.engine();
        server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), InsecureServerCredentials.create())
                .directExecutor()
                .addService(new Catalogue())
                .intercept(new Doorman())
                .intercept(new SentinelGrpcServerInterceptor(sentinel))
                .build()
                .start();
        connection = ManagedChannelBuilder.forAddress("127.0.0.1", server.getPort())
                .usePlaintext()
                .build();
        sentinel = CLIENT.engine();
        channel = ClientInterceptors.intercept(connection, new SentinelGrpcClientInterceptor(sentinel));
    }

    /** Turns a call away as many authentication interceptors do: by throwing its status. */
    private static final class Doorman implements ServerInterceptor {

        static final Metadata.Key<String> VERDICT = Metadata.Key.of("verdict", Metadata.ASCII_STRING_MARSHALLER);

        static Channel answering(Status.Code code) {
            Metadata headers = new Metadata();
            headers.put(VERDICT, code.name());
            return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
        }

        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            if (headers.containsKey(VERDICT)) {
                throw Status.Code.valueOf(headers.get(VERDICT)).toStatus().asRuntimeException();
            }
            return next.startCall(call, headers);
        }
    }

    @AfterAll
    static void stop() {
        connection.shutdownNow();
        server.shutdownNow();
        SERVER.engine().close();
        CLIENT.engine().close();
    }

    @BeforeEach
    void startAfresh() {
        SERVER.startAfresh();
        CLIENT.startAfresh();
    }

    /** Spends this second's one permit, so that the next call waits. */
    private static void queueOn(Node side, MethodDescriptor<String, String> method) {
        side.load(FlowRule.rate(method.getFullMethodName(), 1).queueing(Duration.ofSeconds(1)));
        assertThat(Replies.to(channel, method, "first").status().isOk()).isTrue();
    }

    /** The queue has one place, so a refusal shows both that it is taken and that the transport still runs. */
    private static void assertWaiting(Replies replies, MethodDescriptor<String, String> method) {
        assertThat(Replies.to(channel, method, "third").status().getCause()).isInstanceOf(FlowException.class);
        assertThat(replies.closed).isNotDone();
    }

    private static Node side(String name) {
        return name.equals("server") ? SERVER : CLIENT;
    }

    @ParameterizedTest
    @ValueSource(strings = {"server", "client"})
    void aQueuedCallHoldsNoThreadAndRunsWhenItsTurnComes(String name) {
        queueOn(side(name), FIND);
        Replies queued = Replies.to(channel, FIND, "context");
        assertWaiting(queued, FIND);

        side(name).time().advance(Duration.ofSeconds(1));

        assertThat(queued.status().isOk()).isTrue();
        assertThat(queued.received).containsExactly("shop.Catalogue/Find from plain");
        side(name).assertEnded(FIND, 2, 2, 0);
    }

    @ParameterizedTest
    @CsvSource({"server,0", "server,50", "client,0", "client,50"})
    void aQueuedStreamLosesNoMessageAndNotItsEnd(String name, int messages) {
        String[] requests =
                IntStream.range(0, messages).mapToObj(String::valueOf).toArray(String[]::new);
        queueOn(side(name), CHAT);
        Replies queued = Replies.to(channel, CHAT, requests);
        assertWaiting(queued, CHAT);

        side(name).time().advance(Duration.ofSeconds(1));

        assertThat(queued.status().isOk()).isTrue();
        assertThat(queued.received)
                .containsExactlyElementsOf(Stream.concat(
                                Stream.of("hello plain"),
                                Arrays.stream(requests).map(each -> "found " + each))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"server", "client"})
    void aCallThatIsCancelledInTheQueueNeverStarts(String name) {
        queueOn(side(name), CHAT);
        Replies queued = Replies.open(channel, CHAT);
        assertWaiting(queued, CHAT);

        queued.call.cancel("Gave up", null);
        assertThat(queued.status().getCode()).isEqualTo(Status.Code.CANCELLED);
        // The reset is ahead of this call on the connection.
        Shop.find(channel, "a");
        side(name).time().advance(Duration.ofSeconds(1));

        side(name).assertEnded(CHAT, 1, 1, 0);
    }

    @Test
    void aBlockingStubGivesUpInTheQueueAtItsDeadline() {
        queueOn(CLIENT, FIND);
        CallOptions soon = CallOptions.DEFAULT.withDeadlineAfter(20, TimeUnit.MILLISECONDS);

        assertThatThrownBy(() -> io.grpc.stub.ClientCalls.blockingUnaryCall(channel, FIND, soon, "a"))
                .hasMessageStartingWith("DEADLINE_EXCEEDED");

        CLIENT.time().advance(Duration.ofSeconds(1));
        CLIENT.assertEnded(FIND, 1, 1, 0);
    }

    @Test
    void aQueuedCallThatCannotStartIsClosed() {
        queueOn(CLIENT, FIND);
        ClientInterceptor broken = new ClientInterceptor() {
            @Override
            public <Q, R> ClientCall<Q, R> interceptCall(
                    MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
                return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                    @Override
                    public void start(Listener<R> listener, Metadata headers) {
                        throw new IllegalStateException("No credentials");
                    }
                };
            }
        };
        Replies queued = Replies.to(
                ClientInterceptors.intercept(connection, broken, new SentinelGrpcClientInterceptor(CLIENT.engine())),
                FIND,
                "a");

        CLIENT.time().advance(Duration.ofSeconds(1));

        assertThat(queued.status().getCause()).hasMessage("No credentials");
        CLIENT.assertEnded(FIND, 2, 2, 1);
    }

    @Test
    void aQueuedCallEndsWithItsContext() throws Exception {
        queueOn(CLIENT, FIND);
        Replies queued;
        try (io.grpc.Context.CancellableContext context =
                io.grpc.Context.current().withCancellation()) {
            queued = context.call(() -> Replies.to(channel, FIND, "a"));
        }

        assertThat(queued.status().getCode()).isEqualTo(Status.Code.CANCELLED);
    }

    @Test
    void aHandlerThatThrowsIsAFailureAndARefusalThatItThrowsIsNot() {
        SERVER.load(FlowRule.rate("database", 0));

        assertThat(Replies.to(channel, FIND, "broken").status().getCode()).isEqualTo(Status.Code.UNKNOWN);
        assertThat(Replies.to(channel, CHAT, "database", "a").status().getCause())
                .isInstanceOf(FlowException.class);

        SERVER.assertEnded(FIND, 1, 1, 1);
        SERVER.assertEnded(CHAT, 1, 0, 0);
    }

    @ParameterizedTest
    @CsvSource({"UNAUTHENTICATED,0", "INTERNAL,1"})
    void aStatusThatAnInterceptorThrowsIsJudgedAsThatStatus(Status.Code code, int failed) {
        assertThat(Replies.to(Doorman.answering(code), FIND, "a").status().getCode())
                .isEqualTo(code);

        SERVER.assertEnded(FIND, 1, 1, failed);
    }

    @Test
    void aStatusThatAnInterceptorThrowsAfterAWaitReachesTheClient() {
        queueOn(SERVER, FIND);
        Replies queued = Replies.to(Doorman.answering(Status.Code.UNAUTHENTICATED), FIND, "a");
        assertWaiting(queued, FIND);

        SERVER.time().advance(Duration.ofSeconds(1));

        assertThat(queued.status().getCode()).isEqualTo(Status.Code.UNAUTHENTICATED);
        SERVER.assertEnded(FIND, 2, 2, 0);
    }

    @Test
    void anInterceptorWithNoEngineUsesTheCurrentOne() {
        Channel current = ClientInterceptors.intercept(connection, new SentinelGrpcClientInterceptor());
        try (Scope scope = CLIENT.engine().openScope()) {
            Shop.find(current, "a");
        }

        CLIENT.assertEnded(FIND, 1, 1, 0);
    }
}
