package io.sentinel.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import java.util.function.Supplier;

/**
 * Guards the calls that a client makes, each as one entry under its method's full name, and tells the server the
 * application's name and, if a header is named for that, the request's priority. The status of a refused call,
 * whichever side refused, has a {@link BlockException} as its cause.
 */
public final class SentinelGrpcClientInterceptor implements ClientInterceptor {

    private final Supplier<Sentinel> engine;
    private final Verdicts verdicts;

    /** Uses {@link Sentinel#current()}, at the time of each call. */
    public SentinelGrpcClientInterceptor() {
        this(Sentinel::current, GrpcFailureJudge.byStatus());
    }

    public SentinelGrpcClientInterceptor(Sentinel engine) {
        this(engine, GrpcFailureJudge.byStatus());
    }

    public SentinelGrpcClientInterceptor(Sentinel engine, GrpcFailureJudge judge) {
        this(() -> engine, judge);
    }

    private SentinelGrpcClientInterceptor(Supplier<Sentinel> engine, GrpcFailureJudge judge) {
        this.engine = engine;
        this.verdicts = new Verdicts(judge);
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return Calls.isHealthCheck(method)
                ? next.newCall(method, options)
                : new GuardedClientCall<>(method, options, next, engine.get(), verdicts);
    }
}
