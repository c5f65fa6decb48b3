package com.example.inventory;

import com.google.protobuf.StringValue;
import java.util.concurrent.CompletableFuture;
import org.apache.dubbo.common.stream.StreamObserver;

public interface Inventory {

    /** Does what the SKU says: see {@link Warehouse}. */
    String find(String sku);

    /** For protobuf messages Triple sends an exception as a gRPC status. */
    StringValue findMessage(StringValue sku);

    int count(String[] skus, int[] shelves);

    String reserve(String sku) throws OutOfStock;

    CompletableFuture<String> findLater(String sku);

    /** These three last until the test ends the backend's work. */
    String work();

    CompletableFuture<String> workLater();

    String workInAsyncContext();

    void watch(String sku, StreamObserver<String> updates);

    StreamObserver<String> chat(StreamObserver<String> replies);

    final class OutOfStock extends Exception {
        private static final long serialVersionUID = 1L;

        public OutOfStock(String message, Throwable cause) {
            super(message, cause);
        }
    }
}
