package io.sentinel.dubbo;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.TriRpcStatus;
import org.jspecify.annotations.Nullable;

/** Dubbo 3.2 has no hook at a stream's end, so this reads the status from the trailers as they are written. */
final class Dubbo32StreamEnd implements StreamEnd {

    private static final String TRIPLE = "org.apache.dubbo.rpc.protocol.tri.";
    private static final String OBSERVER = TRIPLE + "observer.ServerCallToObserverAdapter";

    private final @Nullable Field call = StreamEnd.field(OBSERVER, "call");
    private final @Nullable Field stream = StreamEnd.field(TRIPLE + "call.AbstractServerCall", "stream");
    private final @Nullable Field nettyChannel =
            StreamEnd.field(TRIPLE + "stream.TripleServerStream", "http2StreamChannel");

    @Override
    public boolean knows(StreamObserver<?> responses) {
        return responses.getClass().getName().equals(OBSERVER);
    }

    @Override
    public @Nullable Channel listen(StreamObserver<?> responses, Consumer<@Nullable Throwable> closed)
            throws IllegalAccessException {
        if (call == null || stream == null || nettyChannel == null) {
            return null;
        }
        Channel channel = (Channel) nettyChannel.get(stream.get(call.get(responses)));
        Runnable add = () -> channel.pipeline().addFirst(new Trailers(closed));
        if (channel.eventLoop().inEventLoop()) {
            add.run();
        } else {
            // A handler that another thread adds misses what is written before the event loop has got to it.
            channel.eventLoop().submit(add).awaitUninterruptibly();
        }
        return channel;
    }

    private static final class Trailers extends ChannelOutboundHandlerAdapter {

        private final Consumer<@Nullable Throwable> closed;

        Trailers(Consumer<@Nullable Throwable> closed) {
            this.closed = closed;
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
            try {
                if (message instanceof Http2HeadersFrame frame && frame.isEndStream()) {
                    closed.accept(errorIn(frame.headers()));
                }
            } finally {
                super.write(context, message, promise);
            }
        }

        private static @Nullable Throwable errorIn(Http2Headers trailers) {
            TriRpcStatus status = TriRpcStatus.fromCode(trailers.getInt("grpc-status", 0));
            if (status.isOk()) {
                return null;
            }
            Throwable error = status.withDescription(TriRpcStatus.decodeMessage(
                            trailers.get("grpc-message", "").toString()))
                    .asException();
            Throwable refusal = RefusalCodec.received(error, "");
            return refusal != null ? refusal : error;
        }
    }
}
