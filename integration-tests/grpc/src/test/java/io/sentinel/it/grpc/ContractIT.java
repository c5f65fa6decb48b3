package io.sentinel.it.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.sentinel.block.BlockException;
import io.sentinel.grpc.SentinelGrpcClientInterceptor;
import io.sentinel.it.contract.RunningContract;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;

/** Both sides, unary and streaming. */
class ContractIT {

    /** The contract's faults happen in an interceptor that is inside the client's guard. */
    private static final Channel FAULTY = ClientInterceptors.intercept(
            ManagedChannelBuilder.forAddress("127.0.0.1", Shop.PORT)
                    .usePlaintext()
                    .build(),
            new ClientInterceptor() {
                @Override
                public <Q, R> ClientCall<Q, R> interceptCall(
                        MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
                    return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                        @Override
                        public void start(Listener<R> listener, Metadata headers) {
                            Shop.SERVICE.backend.raisePlantedFault();
                            super.start(listener, headers);
                        }
                    };
                }
            },
            Shop.ORDERS.getBean(SentinelGrpcClientInterceptor.class));

    abstract static class Side extends RunningContract {

        private final MethodDescriptor<String, String> method;

        Side(Node node, MethodDescriptor<String, String> method) {
            super(
                    node.engine(),
                    node.time(),
                    Shop.SERVICE.backend,
                    node.equals(Shop.SERVER),
                    method.getFullMethodName());
            this.method = method;
            Shop.SERVER.load();
            Shop.CLIENT.load();
        }

        @Override
        protected Optional<Supplier<Started>> callToItself() {
            return inbound() ? Optional.of(() -> start(Shop.LOOP)) : Optional.empty();
        }

        @Override
        protected Started start() {
            try {
                return start(inbound() ? Shop.CHANNEL : FAULTY);
            } catch (Throwable thrown) {
                return new Started(CompletableFuture.completedFuture(Reply.FAILED), () -> {});
            }
        }

        private Started start(Channel channel) {
            Replies replies = Replies.to(channel, method, "go");
            return new Started(replies.closed.thenApply(Side::replyTo), () -> replies.call.cancel("Gave up", null));
        }

        private static Reply replyTo(Status status) {
            if (status.isOk()) {
                return Reply.OK;
            }
            return status.getCause() instanceof BlockException ? Reply.REFUSED : Reply.FAILED;
        }
    }

    @Nested
    class UnaryServer extends Side {
        UnaryServer() {
            super(Shop.SERVER, Catalogue.WORK);
        }
    }

    @Nested
    class StreamingServer extends Side {
        StreamingServer() {
            super(Shop.SERVER, Catalogue.WATCH);
        }
    }

    @Nested
    class UnaryClient extends Side {
        UnaryClient() {
            super(Shop.CLIENT, Catalogue.WORK);
        }
    }

    @Nested
    class StreamingClient extends Side {
        StreamingClient() {
            super(Shop.CLIENT, Catalogue.WATCH);
        }
    }
}
