package io.sentinel.grpc;

import static io.sentinel.it.grpc.Catalogue.FIND;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.sentinel.Sentinel;
import io.sentinel.it.grpc.Replies;
import io.sentinel.rule.FlowRule;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A server whose fallback registry takes any method, and passes it on to the catalogue. */
class ProxyTest {

    private final Sentinel engine = Sentinel.builder().build();
    private final ManagedChannel backend = Shop.connect(Shop.PORT);
    private Server proxy;
    private ManagedChannel client;

    private static MethodDescriptor<String, String> named(String name) {
        return FIND.toBuilder().setFullMethodName(name).build();
    }

    @BeforeEach
    void start() throws IOException {
        Shop.startAfresh();
        Channel guarded = ClientInterceptors.intercept(backend, new SentinelGrpcClientInterceptor(engine));
        proxy = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .fallbackHandlerRegistry(new HandlerRegistry() {
                    @Override
                    public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
                        return ServerMethodDefinition.create(
                                named(name),
                                ServerCalls.<String, String>asyncUnaryCall(
                                        (request, replies) -> ClientCalls.asyncUnaryCall(
                                                guarded.newCall(named(name), CallOptions.DEFAULT), request, replies)));
                    }
                })
                .intercept(new SentinelGrpcServerInterceptor(engine))
                .build()
                .start();
        client = Shop.connect(proxy.getPort());
    }

    @AfterEach
    void stop() {
        client.shutdownNow();
        proxy.shutdownNow();
        backend.shutdownNow();
        engine.close();
    }

    @Test
    void methodsThatClientsChooseShareOneResourceOnEachSide() {
        assertThat(Shop.find(client, "a")).isEqualTo("found a");
        assertThat(Replies.to(client, named("made.Up/Method"), "a").status().getCode())
                .isEqualTo(Status.Code.UNIMPLEMENTED);

        assertThat(engine.statistics().resources())
                .containsOnlyKeys("grpc:unlisted:server", "grpc:unlisted:client")
                .allSatisfy((name, traffic) ->
                        assertThat(traffic.lastMinute().passed()).isEqualTo(2));
        assertThat(Shop.SERVER.engine().statistics().names()).noneMatch(name -> name.contains("made.Up"));
    }

    @Test
    void aRuleOnSuchAMethodApplies() {
        engine.rules().load(FlowRule.rate(FIND.getFullMethodName(), 0));

        assertThat(Replies.to(client, FIND, "a").status().getDescription()).contains("server side");
    }
}
