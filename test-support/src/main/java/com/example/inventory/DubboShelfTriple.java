package com.example.inventory;

import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.dubbo.common.URL;
import org.apache.dubbo.common.stream.StreamObserver;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.PathResolver;
import org.apache.dubbo.rpc.ServerService;
import org.apache.dubbo.rpc.model.MethodDescriptor.RpcType;
import org.apache.dubbo.rpc.model.ServiceDescriptor;
import org.apache.dubbo.rpc.model.StubMethodDescriptor;
import org.apache.dubbo.rpc.model.StubServiceDescriptor;
import org.apache.dubbo.rpc.stub.BiStreamMethodHandler;
import org.apache.dubbo.rpc.stub.ServerStreamMethodHandler;
import org.apache.dubbo.rpc.stub.StubInvocationUtil;
import org.apache.dubbo.rpc.stub.StubInvoker;
import org.apache.dubbo.rpc.stub.StubMethodHandler;
import org.apache.dubbo.rpc.stub.StubSuppliers;
import org.apache.dubbo.rpc.stub.UnaryStubMethodHandler;

/** Stands in for the output of Dubbo's compiler, and registers the same descriptors. Dubbo finds it by its name. */
public final class DubboShelfTriple {

    private static final String NAME = Shelf.class.getName();
    private static final StubServiceDescriptor SERVICE = new StubServiceDescriptor(NAME, Shelf.class);

    private static final StubMethodDescriptor GET = method("Get", StringValue.class, RpcType.UNARY);
    private static final StubMethodDescriptor GET_AS_FUTURE = method("Get", CompletableFuture.class, RpcType.UNARY);
    private static final StubMethodDescriptor GET_ASYNC = method("GetAsync", StringValue.class, RpcType.UNARY);
    private static final StubMethodDescriptor WATCH = method("Watch", StringValue.class, RpcType.SERVER_STREAM);
    private static final StubMethodDescriptor CHAT = method("Chat", StringValue.class, RpcType.BI_STREAM);

    static {
        List.of(GET, GET_ASYNC, WATCH, CHAT).forEach(SERVICE::addMethod);
        StubSuppliers.addDescriptor(NAME, SERVICE);
        StubSuppliers.addSupplier(NAME, Stub::new);
    }

    private DubboShelfTriple() {}

    private static StubMethodDescriptor method(String name, Class<?> returned, RpcType type) {
        return new StubMethodDescriptor(
                name,
                StringValue.class,
                returned,
                type,
                request -> ((Message) request).toByteArray(),
                response -> ((Message) response).toByteArray(),
                StringValue::parseFrom,
                StringValue::parseFrom);
    }

    public record Stub(Invoker<?> invoker) implements Shelf {

        @Override
        public StringValue get(StringValue sku) {
            return StubInvocationUtil.unaryCall(invoker, GET, sku);
        }

        @Override
        public CompletableFuture<StringValue> getAsync(StringValue sku) {
            return StubInvocationUtil.unaryCall(invoker, GET_AS_FUTURE, sku);
        }

        /** Asks for {@code GetAsync} on the wire, as a client that knows only the Java interface does. */
        public StringValue getByItsOtherName(StringValue sku) {
            return StubInvocationUtil.unaryCall(invoker, GET_ASYNC, sku);
        }

        @Override
        public void watch(StringValue sku, StreamObserver<StringValue> updates) {
            StubInvocationUtil.serverStreamCall(invoker, WATCH, sku, updates);
        }

        @Override
        public StreamObserver<StringValue> chat(StreamObserver<StringValue> replies) {
            return StubInvocationUtil.biOrClientStreamCall(invoker, CHAT, replies);
        }
    }

    /** Answers each request with itself. */
    public static final class Service implements Shelf, ServerService<Shelf> {

        public final Queue<StreamObserver<StringValue>> watchers = new ConcurrentLinkedQueue<>();

        @Override
        public StringValue get(StringValue sku) {
            return sku;
        }

        @Override
        public CompletableFuture<StringValue> getAsync(StringValue sku) {
            return CompletableFuture.completedFuture(sku);
        }

        @Override
        public void watch(StringValue sku, StreamObserver<StringValue> updates) {
            watchers.add(updates);
        }

        @Override
        public StreamObserver<StringValue> chat(StreamObserver<StringValue> replies) {
            return replies;
        }

        @Override
        public ServiceDescriptor getServiceDescriptor() {
            return SERVICE;
        }

        @Override
        public Invoker<Shelf> getInvoker(URL url) {
            StubMethodHandler<StringValue, StringValue> get = new UnaryStubMethodHandler<>((sku, reply) -> {
                reply.onNext(get(sku));
                reply.onCompleted();
            });
            Map<String, StubMethodHandler<?, ?>> handlers = Map.of(
                    "Get",
                    get,
                    "GetAsync",
                    get,
                    "Watch",
                    new ServerStreamMethodHandler<>(this::watch),
                    "Chat",
                    new BiStreamMethodHandler<>(this::chat));
            PathResolver paths = url.getOrDefaultFrameworkModel()
                    .getExtensionLoader(PathResolver.class)
                    .getDefaultExtension();
            handlers.keySet().forEach(method -> paths.addNativeStub("/" + NAME + "/" + method));
            return new StubInvoker<>(this, url, Shelf.class, handlers);
        }
    }
}
