package io.sentinel.benchmarks.engine;

import io.sentinel.AsyncEntry;
import io.sentinel.PathQuota;
import io.sentinel.Sentinel;
import io.sentinel.rule.QuotaRule;
import io.sentinel.spi.RequestParts;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One request under a quota of three limits, from reading its key and plan to the end of its entry. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class QuotaBenchmark {

    @Param({"1", "1000"})
    public int callers;

    private Sentinel sentinel;
    private PathQuota quota;
    private RequestParts[] requests;
    private int next;

    @Setup
    public void loadRules() {
        sentinel = Sentinel.builder().build();
        sentinel.rules()
                .load(QuotaRule.of("api", "1/s")
                        .setPaths(List.of("/api/**"))
                        .setPer("header:x-api-key")
                        .setPlanFrom("header:x-plan")
                        .addPlan("pro", "100000000/s", "10000000000/hour", "100000000000/day"));
        quota = sentinel.quotas().onPaths().get(0);
        requests = IntStream.range(0, callers)
                .mapToObj(i -> "key-0123456789abcdef-" + i)
                .<RequestParts>map(key -> (part, name) -> name.equals("x-plan") ? "pro" : key)
                .toArray(RequestParts[]::new);
    }

    @TearDown
    public void close() {
        sentinel.close();
    }

    @Benchmark
    public Object threeLimits() {
        next = next + 1 == requests.length ? 0 : next + 1;
        AsyncEntry entry = sentinel.asyncEntry(quota.request(requests[next]));
        entry.exit();
        return entry;
    }
}
