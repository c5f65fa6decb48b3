package io.sentinel.dubbo;

import io.netty.channel.Channel;
import io.sentinel.Entry;
import io.sentinel.spi.Outcome;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.common.utils.ClassUtils;
import org.apache.dubbo.rpc.AppResponse;
import org.apache.dubbo.rpc.Invocation;
import org.jspecify.annotations.Nullable;

/** The provider's end of a Triple stream. The method gets Dubbo's own observer, which applications cast. */
final class ProviderStream {

    /** Made at the first stream, so that an application with none needs nothing of Triple. */
    private static final class Hook {

        static final StreamEnd END = ClassUtils.isPresent(
                        "org.apache.dubbo.remoting.http12.ServerHttpChannelObserver",
                        StreamObserver.class.getClassLoader())
                ? new Dubbo33StreamEnd()
                : new Dubbo32StreamEnd();
    }

    private final StreamObserver<?> responses;

    private ProviderStream(StreamObserver<?> responses) {
        this.responses = responses;
    }

    /** Null unless the call is a stream. */
    static @Nullable ProviderStream of(Invocation invocation) {
        Object[] arguments = invocation.getArguments();
        return arguments != null
                        && arguments.length > 0
                        && arguments[arguments.length - 1] instanceof StreamObserver<?> responses
                        && Hook.END.knows(responses)
                ? new ProviderStream(responses)
                : null;
    }

    /**
     * Calls {@code ended} with the stream's error, or null, when the provider closes it, and ends the entry as ignored
     * if the caller goes first. Returns false, and does neither, where the transport cannot tell both.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It is the future that was listened to.
    boolean follow(Entry entry, Consumer<@Nullable Throwable> ended) {
        try {
            Channel channel = Hook.END.listen(responses, ended);
            if (channel != null) {
                channel.closeFuture().addListener(closed -> entry.end(Outcome.IGNORED));
            }
            return channel != null;
        } catch (IllegalAccessException | RejectedExecutionException unreachableOrShuttingDown) {
            return false;
        }
    }

    void close(RuntimeException refusal) {
        responses.onError(refusal);
    }

    /** Closes the stream. Dubbo delivers the requests that are on their way all the same, so they need a taker. */
    void refuse(RuntimeException refusal, AppResponse response) {
        close(refusal);
        response.setException(null);
        response.setValue(new Requests(null, Runnable::run));
    }

    /** Has {@code runner} run each event for the observer of requests, if the method returned one. */
    @SuppressWarnings("unchecked") // Dubbo passes it what it has decoded for it.
    static void receiveThrough(Consumer<Runnable> runner, AppResponse response) {
        if (response.getValue() instanceof StreamObserver<?> requests) {
            response.setValue(new Requests((StreamObserver<Object>) requests, runner));
        }
    }

    private record Requests(@Nullable StreamObserver<Object> receiver, Consumer<Runnable> runner)
            implements StreamObserver<Object> {

        @Override
        public void onNext(Object request) {
            deliver(to -> to.onNext(request));
        }

        @Override
        public void onError(Throwable error) {
            deliver(to -> to.onError(error));
        }

        @Override
        public void onCompleted() {
            deliver(StreamObserver::onCompleted);
        }

        private void deliver(Consumer<StreamObserver<Object>> event) {
            StreamObserver<Object> to = receiver;
            if (to != null) {
                runner.accept(() -> event.accept(to));
            }
        }
    }
}
