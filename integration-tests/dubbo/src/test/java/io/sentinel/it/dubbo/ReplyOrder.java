package io.sentinel.it.dubbo;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.dubbo.common.constants.CommonConstants;
import org.apache.dubbo.common.extension.Activate;
import org.apache.dubbo.rpc.AppResponse;
import org.apache.dubbo.rpc.AsyncRpcResult;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;
import org.apache.dubbo.rpc.cluster.filter.ClusterFilter;

/**
 * Decides whether the reply to an asynchronous call comes before or after the call has returned its future.
 *
 * <p>Dubbo puts a reply's attachments in the {@code RpcContext} of the thread that runs its filters' listeners. That is
 * the caller's if the reply is there first, and otherwise the thread that brings the reply. This filter is inside ours,
 * and does nothing to other calls.
 */
@Activate(group = CommonConstants.CONSUMER, order = Integer.MAX_VALUE)
public final class ReplyOrder implements ClusterFilter {

    private static final ThreadLocal<ReplyHandler> HANDLER = new ThreadLocal<>();

    private interface ReplyHandler {
        CompletableFuture<AppResponse> replace(CompletableFuture<AppResponse> reply);
    }

    /** Makes a call whose reply is there before the call returns. */
    static <T> T early(Callable<T> call) throws Exception {
        return with(call, reply -> {
            reply.exceptionally(thrown -> null).join();
            return reply;
        });
    }

    /** Makes a call whose reply comes on a new thread, once {@code call} has returned. */
    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed into the result.
    static <T> T late(Callable<T> call) throws Exception {
        CompletableFuture<Void> returned = new CompletableFuture<>();
        T result = with(
                call,
                reply -> returned.thenCompose(unused -> {
                    reply.exceptionally(thrown -> null).join();
                    return reply;
                }));
        new Thread(() -> returned.complete(null)).start();
        return result;
    }

    private static <T> T with(Callable<T> call, ReplyHandler handler) throws Exception {
        HANDLER.set(handler);
        try {
            return call.call();
        } finally {
            HANDLER.remove();
        }
    }

    @Override
    public Result invoke(Invoker<?> invoker, Invocation invocation) {
        ReplyHandler handler = HANDLER.get();
        Result result = invoker.invoke(invocation);
        if (handler != null && result instanceof AsyncRpcResult async) {
            async.setResponseFuture(handler.replace(async.getResponseFuture()));
        }
        return result;
    }
}
