package io.sentinel.it.dubbo;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.inventory.Inventory;
import io.sentinel.Sentinel;
import io.sentinel.metric.Counts;
import io.sentinel.rule.Rule;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.dubbo.config.ReferenceConfig;
import org.apache.dubbo.rpc.model.ModuleModel;
import org.apache.dubbo.rpc.service.Destroyable;

/** One Dubbo application and its engine, on a clock that only the tests move. */
public record Node(ModuleModel module, Sentinel engine, ManualTimeSource time) {

    public static final String SERVICE = "com.example.inventory.Inventory";
    public static final String FIND = SERVICE + ":find(java.lang.String)";
    public static final String FIND_LATER = SERVICE + ":findLater(java.lang.String)";

    /**
     * Call it before Dubbo starts. Triple's client looks a stream up off its event loop. About one reply in 20,000 then
     * trips an assertion in Netty's map, with or without our filters, and Dubbo swallows the error and the reply with it.
     */
    public static void tolerateTriplesRace() {
        Node.class.getClassLoader().setPackageAssertionStatus("io.netty.util.collection", false);
    }

    public <T> T refer(String url, Consumer<ReferenceConfig<T>> settings) {
        ReferenceConfig<T> reference = new ReferenceConfig<>(module);
        reference.setInterface(Inventory.class.getName());
        reference.setUrl(url);
        reference.setScope("remote");
        reference.setTimeout((int) PATIENCE.toMillis());
        settings.accept(reference);
        return reference.get();
    }

    /** Dubbo would keep trying the reference's port, which another server may get. */
    public static void stopReconnecting(Object reference) {
        ((Destroyable) reference).$destroy();
    }

    public void load(Rule... rules) {
        engine.rules().load(rules);
    }

    public void startAfresh() {
        load();
        engine.extensions().setPriorityHeader(null);
        eventually(() -> assertThat(engine.statistics().resources().values()).allMatch(each -> each.inFlight() == 0));
        time.advance(Duration.ofSeconds(62));
    }

    public Counts counts(String resource) {
        return engine.statistics().resource(resource).lastMinute();
    }

    public long inFlight(String resource) {
        return engine.statistics().resource(resource).inFlight();
    }

    /** Waits until no call is open, and the resource has had these. */
    public void assertEnded(String resource, int passed, int completed, int failed) {
        eventually(() -> {
            assertThat(inFlight(resource)).as("in flight").isZero();
            assertThat(counts(resource))
                    .extracting(Counts::passed, Counts::completed, Counts::failed)
                    .containsExactly((long) passed, (long) completed, (long) failed);
        });
    }
}
