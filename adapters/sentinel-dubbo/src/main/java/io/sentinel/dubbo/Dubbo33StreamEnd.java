package io.sentinel.dubbo;

import io.netty.channel.Channel;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.remoting.http12.HttpChannel;
import org.apache.dubbo.remoting.http12.ServerHttpChannelObserver;
import org.apache.dubbo.remoting.http12.h2.Http2ChannelDelegate;
import org.apache.dubbo.remoting.http12.netty4.h2.NettyH2StreamChannel;
import org.jspecify.annotations.Nullable;

/** Dubbo 3.3 shows a stream's error to whoever adds to its trailers. */
final class Dubbo33StreamEnd implements StreamEnd {

    private final @Nullable Field nettyChannel =
            StreamEnd.field("org.apache.dubbo.remoting.http12.netty4.h2.NettyH2StreamChannel", "http2StreamChannel");

    @Override
    public boolean knows(StreamObserver<?> responses) {
        return responses instanceof ServerHttpChannelObserver;
    }

    @Override
    public @Nullable Channel listen(StreamObserver<?> responses, Consumer<@Nullable Throwable> closed)
            throws IllegalAccessException {
        ServerHttpChannelObserver<?> observer = (ServerHttpChannelObserver<?>) responses;
        HttpChannel channel = observer.getHttpChannel();
        while (channel instanceof Http2ChannelDelegate delegate) {
            channel = delegate.getH2StreamChannel();
        }
        if (nettyChannel == null || !(channel instanceof NettyH2StreamChannel)) {
            return null;
        }
        observer.addTrailersCustomizer((trailers, error) -> closed.accept(error));
        return (Channel) nettyChannel.get(channel);
    }
}
