package com.example.inventory;

import com.google.protobuf.StringValue;
import java.util.concurrent.CompletableFuture;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.model.DubboStub;

/** The interface that Dubbo generates for a {@code .proto} service with the methods Get, Watch and Chat. */
public interface Shelf extends DubboStub {

    StringValue get(StringValue sku);

    CompletableFuture<StringValue> getAsync(StringValue sku);

    void watch(StringValue sku, StreamObserver<StringValue> updates);

    StreamObserver<StringValue> chat(StreamObserver<StringValue> replies);
}
