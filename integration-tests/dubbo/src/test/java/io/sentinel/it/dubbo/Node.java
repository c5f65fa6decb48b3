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
import org.springframework.context.ApplicationContext;

/** One Dubbo application and its engine, on a clock that only the tests move. */
record Node(ModuleModel module, Sentinel engine, ManualTimeSource time) {

    static final String SERVICE = "com.example.inventory.Inventory";
    static final String FIND = SERVICE + ":find(java.lang.String)";
    static final String FIND_LATER = SERVICE + ":findLater(java.lang.String)";

    /**
     * Call it before Dubbo starts. Triple's client looks a stream up off its event loop. About one reply in 20,000 then
     * trips an assertion in Netty's map, with or without our filters, and Dubbo swallows the error and the reply with it.
     */
    static void tolerateTriplesRace() {
        Node.class.getClassLoader().setPackageAssertionStatus("io.netty.util.collection", false);
    }

    static Node of(ApplicationContext application) {
        return new Node(
                application.getBean(ModuleModel.class),
                application.getBean(Sentinel.class),
                application.getBean(ManualTimeSource.class));
    }

    <T> T refer(String url, Consumer<ReferenceConfig<T>> settings) {
        ReferenceConfig<T> reference = new ReferenceConfig<>(module);
        reference.setInterface(Inventory.class.getName());
        reference.setUrl(url);
        reference.setScope("remote");
        reference.setTimeout((int) PATIENCE.toMillis());
        settings.accept(reference);
        return reference.get();
    }

    /** Dubbo would keep trying the reference's port, which another server may get. */
    static void stopReconnecting(Object reference) {
        ((Destroyable) reference).$destroy();
    }

    void load(Rule... rules) {
        engine.rules().load(rules);
    }

    void startAfresh() {
        load();
        engine.extensions().setPriorityHeader(null);
        eventually(() -> assertThat(engine.statistics().resources().values()).allMatch(each -> each.inFlight() == 0));
        time.advance(Duration.ofSeconds(62));
    }

    Counts counts(String resource) {
        return engine.statistics().resource(resource).lastMinute();
    }

    long inFlight(String resource) {
        return engine.statistics().resource(resource).inFlight();
    }

    /** Waits until no call is open, and the resource has had these. */
    void assertEnded(String resource, int passed, int completed, int failed) {
        eventually(() -> {
            assertThat(inFlight(resource)).as("in flight").isZero();
            assertThat(counts(resource))
                    .extracting(Counts::passed, Counts::completed, Counts::failed)
                    .containsExactly((long) passed, (long) completed, (long) failed);
        });
    }
}
