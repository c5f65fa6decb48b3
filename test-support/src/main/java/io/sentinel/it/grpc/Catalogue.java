package io.sentinel.it.grpc;

import io.grpc.BindableService;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.sentinel.Context;
import io.sentinel.Sentinel;
import io.sentinel.it.contract.Backend;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** A service of strings, which needs no generated code. */
public final class Catalogue implements BindableService {

    /** Does what the request says. */
    public static final MethodDescriptor<String, String> FIND = method("Find", MethodType.UNARY);

    /** These two last until the test ends the backend's work. */
    public static final MethodDescriptor<String, String> WORK = method("Work", MethodType.UNARY);

    public static final MethodDescriptor<String, String> WATCH = method("Watch", MethodType.SERVER_STREAMING);

    /** Greets before it has read anything, and then answers each request as {@link #FIND} does. */
    public static final MethodDescriptor<String, String> CHAT = method("Chat", MethodType.BIDI_STREAMING);

    private static final io.grpc.Context.Key<Metadata> HEADERS = io.grpc.Context.key("headers");

    public final Backend backend = new Backend();
    public final Queue<CompletableFuture<String>> held = new ConcurrentLinkedQueue<>();
    public volatile Supplier<String> downstream;

    private static MethodDescriptor<String, String> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(new Text(), new Text())
                .setFullMethodName("shop.Catalogue/" + name)
                .setType(type)
                .build();
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerInterceptors.intercept(methods(), new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return Contexts.interceptCall(
                        io.grpc.Context.current().withValue(HEADERS, headers), call, headers, next);
            }
        });
    }

    private ServerServiceDefinition methods() {
        return ServerServiceDefinition.builder("shop.Catalogue")
                .addMethod(FIND, ServerCalls.asyncUnaryCall(this::answer))
                .addMethod(WORK, ServerCalls.asyncUnaryCall(this::work))
                .addMethod(WATCH, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                    replies.onNext("watching");
                    work(request, replies);
                }))
                .addMethod(CHAT, ServerCalls.asyncBidiStreamingCall(this::chat))
                .build();
    }

    private void answer(String request, StreamObserver<String> replies) {
        if (request.startsWith("status ")) {
            replies.onError(Status.Code.valueOf(request.substring(7)).toStatus().asException());
        } else if (request.equals("with trailers")) {
            Metadata trailers = new Metadata();
            trailers.put(Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER), "250");
            replies.onError(Status.UNAVAILABLE.withDescription("稍后 100%").asException(trailers));
        } else {
            replies.onNext(find(request));
            replies.onCompleted();
        }
    }

    private String find(String request) {
        return switch (request) {
            case "broken" -> throw new IllegalStateException("The shelf fell over");
            case "missing" -> throw new NoSuchElementException();
            case "metadata" -> HEADERS.get().toString();
            case "database" -> Sentinel.current().call("database", () -> "row");
            case "downstream" -> downstream.get();
            case "context" ->
                Context.current().getEntrance() + " from " + Context.current().getOrigin();
            case "priority" -> Context.current().getPriority().name();
            case "held" -> {
                CompletableFuture<String> answer = new CompletableFuture<>();
                held.add(answer);
                yield answer.join();
            }
            default -> "found " + request;
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The observer carries the answer.
    private void work(String request, StreamObserver<String> replies) {
        backend.work().whenComplete((value, error) -> {
            if (error == null) {
                replies.onNext(value);
                replies.onCompleted();
            } else {
                replies.onError(error);
            }
        });
    }

    private StreamObserver<String> chat(StreamObserver<String> replies) {
        Context context = Context.current();
        replies.onNext("hello " + (context == null ? "stranger" : context.getOrigin()));
        return new StreamObserver<>() {
            @Override
            public void onNext(String request) {
                replies.onNext(find(request));
            }

            @Override
            public void onError(Throwable error) {}

            @Override
            public void onCompleted() {
                replies.onCompleted();
            }
        };
    }

    private static final class Text implements MethodDescriptor.Marshaller<String> {

        @Override
        public InputStream stream(String text) {
            return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
            try {
                return new String(bytes.readAllBytes(), StandardCharsets.UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
