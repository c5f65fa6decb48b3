package io.sentinel.it.grpc;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.MethodDescriptor;
import io.sentinel.Sentinel;
import io.sentinel.metric.Traffic;
import io.sentinel.rule.Rule;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;

/** An engine, on a clock that only the tests move. */
public record Node(Sentinel engine, ManualTimeSource time) {

    /** An engine of its own, for a test with no application. */
    public static Node named(String appName) {
        ManualTimeSource time = new ManualTimeSource();
        return new Node(Sentinel.builder().appName(appName).timeSource(time).build(), time);
    }

    public void load(Rule... rules) {
        engine.rules().load(rules);
    }

    public void startAfresh() {
        load();
        eventually(() -> assertThat(engine.statistics().resources().values()).allMatch(each -> each.inFlight() == 0));
        time.advance(Duration.ofSeconds(62));
    }

    public Traffic traffic(MethodDescriptor<?, ?> method) {
        return engine.statistics().resource(method.getFullMethodName());
    }

    /** Waits until no call is open, and the method has had these. */
    public void assertEnded(MethodDescriptor<?, ?> method, long passed, long completed, long failed) {
        eventually(() -> assertThat(traffic(method))
                .extracting(
                        Traffic::inFlight,
                        each -> each.lastMinute().passed(),
                        each -> each.lastMinute().completed(),
                        each -> each.lastMinute().failed())
                .containsExactly(0L, passed, completed, failed));
    }
}
