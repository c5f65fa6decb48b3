package io.sentinel.benchmarks.overload.graph;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.outbound.Attempt;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.outbound.RemoteCall;
import io.sentinel.spi.RequestParts;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** What the protection between services costs, with every part on, a deadline, a secret and 100 instances. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class CallCostBenchmark {

    private final List<String> instances =
            IntStream.range(0, 100).mapToObj(i -> "10.0.0." + i + ":8080").toList();
    private final Map<String, String> signed = new HashMap<>();
    private final Context tenant = Context.of("web", "tenant");
    private Sentinel on;
    private Sentinel off;
    private Context request;

    @Setup
    public void start() {
        OutboundSettings settings = OutboundSettings.builder()
                .all(true)
                .deadline(Duration.ofHours(1))
                .secret("only for this benchmark")
                .build();
        on = Sentinel.builder().outbound(settings).build();
        off = Sentinel.builder().build();
        request = arrive(on, RequestParts.NONE).getAsyncContext();
        send(request, signed::put);
    }

    /** An outgoing call: choosing an instance, the time-out, the headers and the result. */
    @Benchmark
    public void call(Blackhole sink) {
        send(request, (name, value) -> sink.consume(value));
    }

    /** The baseline for the two below. */
    @Benchmark
    public void requestWithAutopilotOff() {
        arrive(off, (part, name) -> signed.get(name)).exit();
    }

    /** A request from another of our services, whose signature is checked. */
    @Benchmark
    public void signedRequest() {
        arrive(on, (part, name) -> signed.get(name)).exit();
    }

    /** A request from outside and its first call, for which it is signed. */
    @Benchmark
    public void outsideRequestAndFirstCall(Blackhole sink) {
        AsyncEntry entry = arrive(on, RequestParts.NONE);
        send(entry.getAsyncContext(), (name, value) -> sink.consume(value));
        entry.exit();
    }

    private AsyncEntry arrive(Sentinel engine, RequestParts parts) {
        return engine.asyncEntry(
                EntryRequest.of("/shop").type(EntryType.IN).context(tenant).parts(parts));
    }

    private void send(Context within, BiConsumer<String, String> headers) {
        RemoteCall call = on.outbound().call("stock", "GET:http://stock/items", within, true);
        Attempt attempt = call.begin(call.choose(instances, Function.identity()));
        attempt.propagate(headers);
        attempt.end(AttemptResult.SUCCESS);
    }
}
