package io.sentinel.dubbo;

import io.sentinel.Entry;
import io.sentinel.spi.Outcome;
import java.util.function.UnaryOperator;
import org.apache.dubbo.common.stream.ClientResponseObserver;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.common.utils.ClassUtils;
import org.apache.dubbo.rpc.AppResponse;
import org.apache.dubbo.rpc.CancellationContext;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;
import org.apache.dubbo.rpc.RpcContext;
import org.apache.dubbo.rpc.StatusRpcException;
import org.apache.dubbo.rpc.protocol.tri.CancelableStreamObserver;
import org.apache.dubbo.rpc.protocol.tri.observer.ClientCallToObserverAdapter;
import org.jspecify.annotations.Nullable;

/** Stands in for the caller's observer of a Triple stream, and ends the entry when the stream ends. */
final class ConsumerStream extends CancelableStreamObserver<Object> {

    /** Dubbo 3.3.7 added this type, and with it a stream's readiness. */
    private static final boolean HAS_FLOW_CONTROL = ClassUtils.isPresent(
            "org.apache.dubbo.common.stream.ClientResponseObserver", Invoker.class.getClassLoader());

    private final StreamObserver<Object> caller;
    private final Entry entry;
    private final UnaryOperator<@Nullable Throwable> ended;
    private @Nullable ClientCallToObserverAdapter<Object> requests;

    private ConsumerStream(StreamObserver<Object> caller, Entry entry, UnaryOperator<@Nullable Throwable> ended) {
        this.caller = caller;
        this.entry = entry;
        this.ended = ended;
    }

    /**
     * For a call whose last argument is an observer.
     *
     * @param ended ends the entry with the stream's error, or null, and returns the error that the caller gets
     */
    @SuppressWarnings("unchecked") // Dubbo passes it what it has decoded for it.
    static ConsumerStream of(StreamObserver<?> caller, Entry entry, UnaryOperator<@Nullable Throwable> ended) {
        return new ConsumerStream((StreamObserver<Object>) caller, entry, ended);
    }

    /**
     * Starts the stream. Its observer is not told of a cancellation on this side, but the thread's cancellation context
     * is, so the stream gets one to itself, which passes the news on.
     */
    Result open(Invoker<?> invoker, Invocation invocation) {
        Object[] arguments = invocation.getArguments();
        CancellationContext shared = RpcContext.getCancellationContext();
        CancellationContext own = new CancellationContext();
        own.addListener(context -> {
            cancelled(own.getCancellationCause());
            shared.cancel(own.getCancellationCause());
        });
        RpcContext.restoreCancellationContext(own);
        arguments[arguments.length - 1] = this;
        try {
            return invoker.invoke(invocation);
        } finally {
            arguments[arguments.length - 1] = caller;
            RpcContext.restoreCancellationContext(shared);
        }
    }

    /** A lost connection also cancels the context, with a status. */
    @SuppressWarnings("ReturnValueIgnored") // The caller's observer gets its error from Dubbo.
    private void cancelled(@Nullable Throwable cause) {
        if (cause instanceof StatusRpcException) {
            ended.apply(cause);
        } else {
            entry.end(Outcome.IGNORED);
        }
    }

    /** False if another protocol took the observer as a plain argument, so that the reply ends the call. */
    boolean opened(AppResponse response) {
        if (requests != null && response.getValue() instanceof ClientCallToObserverAdapter) {
            response.setValue(requests);
        }
        return requests != null;
    }

    @Override
    public void beforeStart(ClientCallToObserverAdapter<Object> stream) {
        ClientCallToObserverAdapter<Object> watched = ConsumerRequests.before(stream, entry);
        requests = watched;
        boolean told = HAS_FLOW_CONTROL && FlowControl.handOver(stream, watched, caller);
        if (!told && caller instanceof CancelableStreamObserver<Object> cancelable) {
            cancelable.beforeStart(watched);
        }
    }

    /** A class of its own, as it does not link before Dubbo 3.3.7. */
    private static final class FlowControl {

        /** Returns whether the caller is of the kind that takes its observer of requests here. */
        @SuppressWarnings("unchecked") // Its type of request is erased.
        static boolean handOver(
                ClientCallToObserverAdapter<Object> stream,
                ClientCallToObserverAdapter<Object> watched,
                StreamObserver<Object> caller) {
            stream.setOnReadyHandler(() -> {
                Runnable handler = watched.getOnReadyHandler();
                if (handler != null) {
                    handler.run();
                }
            });
            if (caller instanceof ClientResponseObserver) {
                ((ClientResponseObserver<Object, Object>) caller).beforeStart(watched);
                return true;
            }
            return false;
        }
    }

    @Override
    public void setCancellationContext(CancellationContext context) {
        if (caller instanceof CancelableStreamObserver<Object> cancelable) {
            // Dubbo does nothing about the cancellation of a stream that has sent no request yet.
            context.addListener(cancelled -> entry.end(Outcome.IGNORED));
            cancelable.setCancellationContext(context);
        }
    }

    @Override
    public void startRequest() {
        if (caller instanceof CancelableStreamObserver<Object> cancelable) {
            cancelable.startRequest();
        }
    }

    @Override
    public void onNext(Object response) {
        caller.onNext(response);
    }

    @Override
    public void onError(Throwable error) {
        caller.onError(ended.apply(error));
    }

    @Override
    @SuppressWarnings("ReturnValueIgnored") // There is no error to pass on.
    public void onCompleted() {
        ended.apply(null);
        caller.onCompleted();
    }
}
