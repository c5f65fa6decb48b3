package com.example.inventory;

import com.google.protobuf.StringValue;
import io.sentinel.Context;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.it.contract.Backend;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.AsyncContext;
import org.apache.dubbo.rpc.RpcContext;
import org.apache.dubbo.rpc.protocol.tri.ServerStreamObserver;

public class Warehouse implements Inventory {

    public final Backend backend = new Backend();
    public final Queue<CompletableFuture<String>> pending = new ConcurrentLinkedQueue<>();
    public final Queue<StreamObserver<String>> watchers = new ConcurrentLinkedQueue<>();

    @Override
    public String find(String sku) {
        return switch (String.valueOf(sku)) {
            case "broken" -> throw new IllegalStateException("The shelf fell over");
            case "missing class" -> {
                // Dubbo 3.2 lets it end the thread, which would fail whichever test is waiting by then.
                Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {});
                throw new NoClassDefFoundError("com/example/Missing");
            }
            case "attachments" -> attachments();
            case "database" -> Sentinel.current().call("database", () -> "row");
            case "context" -> describe(Context.current());
            case "thread" -> Thread.currentThread().getName();
            case "held" -> findLater("pending").join();
            case "attachment" -> {
                RpcContext.getServerResponseContext().setAttachment("shelf", "7");
                yield RpcContext.getServerAttachment().getAttachment("tenant");
            }
            default -> "found " + sku;
        };
    }

    /** Without the number that Dubbo gives to a call, or the size that its other attachments change. */
    private static String attachments() {
        Map<String, Object> all = new TreeMap<>(RpcContext.getServerAttachment().getObjectAttachments());
        all.keySet().removeAll(Set.of("id", "input"));
        return all.toString();
    }

    private static String describe(Context context) {
        return context == null ? "none" : context.getEntrance() + " from " + context.getOrigin();
    }

    @Override
    public StringValue findMessage(StringValue sku) {
        return StringValue.of(find(sku.getValue()));
    }

    @Override
    public int count(String[] skus, int[] shelves) {
        return skus.length;
    }

    @Override
    public String reserve(String sku) throws OutOfStock {
        try {
            if (!sku.equals("a")) {
                find("database");
            }
        } catch (BlockException refusal) {
            OutOfStock unknown = new OutOfStock(
                    "No stock is known",
                    switch (sku) {
                        case "deeper" -> new IllegalStateException("The query failed", refusal);
                        case "suppressed" -> null;
                        default -> refusal;
                    });
            if (unknown.getCause() == null) {
                unknown.addSuppressed(refusal);
            }
            throw unknown;
        }
        throw new OutOfStock("Sold out", null);
    }

    @Override
    public CompletableFuture<String> findLater(String sku) {
        if (!sku.equals("pending")) {
            return CompletableFuture.completedFuture(find(sku));
        }
        CompletableFuture<String> answer = new CompletableFuture<>();
        pending.add(answer);
        return answer;
    }

    @Override
    public String work() {
        CompletableFuture<String> work = workLater();
        Throwable error = work.handle((value, thrown) -> thrown).join();
        if (error instanceof Error fault) {
            throw fault;
        }
        if (error != null) {
            throw (RuntimeException) error;
        }
        return work.join();
    }

    @Override
    public CompletableFuture<String> workLater() {
        return backend.work();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The context carries the answer.
    public String workInAsyncContext() {
        CompletableFuture<String> work = workLater();
        AsyncContext context = RpcContext.startAsync();
        work.whenComplete((value, error) -> context.write(error == null ? value : error));
        return null;
    }

    @Override
    public void watch(String sku, StreamObserver<String> updates) {
        watchers.add((ServerStreamObserver<String>) updates);
        updates.onNext("watching");
    }

    @Override
    public StreamObserver<String> chat(StreamObserver<String> replies) {
        return new StreamObserver<>() {
            @Override
            public void onNext(String sku) {
                replies.onNext(find(sku));
            }

            @Override
            public void onError(Throwable error) {}

            @Override
            public void onCompleted() {
                replies.onCompleted();
            }
        };
    }
}
