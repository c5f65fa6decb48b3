package io.sentinel.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.stub.ClientCalls;
import io.sentinel.it.grpc.Catalogue;
import io.sentinel.it.grpc.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A server and a client on plain gRPC, which the tests share: {@code 订单} calls {@code catalogue}. */
final class Shop {

    static final Node SERVER = Node.named("catalogue");
    static final Node CLIENT = Node.named("订单");
    static final Catalogue SERVICE = new Catalogue();
    static final int PORT = serve();
    static final Channel CHANNEL = guarded(connect(PORT), CLIENT);

    /** The server's own client, to itself. */
    static final Channel LOOP = guarded(connect(PORT), SERVER);

    private Shop() {}

    private static int serve() {
        try {
            return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .addService(SERVICE)
                    .addService(new HealthStatusManager().getHealthService())
                    .intercept(new SentinelGrpcServerInterceptor(SERVER.engine()))
                    .build()
                    .start()
                    .getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static ManagedChannel connect(int port) {
        return ManagedChannelBuilder.forAddress("127.0.0.1", port)
                .usePlaintext()
                .build();
    }

    static Channel guarded(Channel channel, Node caller) {
        return ClientInterceptors.intercept(channel, new SentinelGrpcClientInterceptor(caller.engine()));
    }

    static String find(Channel channel, String request) {
        return ClientCalls.blockingUnaryCall(channel, Catalogue.FIND, CallOptions.DEFAULT, request);
    }

    static void startAfresh() {
        SERVER.startAfresh();
        CLIENT.startAfresh();
    }
}
