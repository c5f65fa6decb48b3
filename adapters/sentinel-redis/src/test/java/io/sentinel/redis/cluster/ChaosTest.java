package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.EntryRequest;
import io.sentinel.it.servers.Link;
import io.sentinel.it.servers.Redis;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Call;
import io.sentinel.spi.PermitStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Pauses, delays, cuts and restarts Redis under load, with the default deadlines, and checks the manual's bound: no
 * instance admits more than its share alone, all together admit at most the limit and that, and Redis is charged for
 * every call. {@code -Dchaos.seed} gives another order and other lengths.
 */
class ChaosTest extends FleetTest {

    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int INSTANCES = 3;
    private static final int LIMIT = 30;
    private static final int QUOTAS = 60;
    private static final int IN_USE_TOGETHER = 6;

    private enum Fault {
        PAUSE,
        DELAY,
        CUT_ALL,
        CUT_ONE,
        RESTART
    }

    private final AtomicIntegerArray admitted = new AtomicIntegerArray(QUOTAS);
    private final AtomicInteger firstInUse = new AtomicInteger();
    private final AtomicBoolean going = new AtomicBoolean(true);
    private final List<Link> networks = new ArrayList<>();
    private Redis redis;

    /** Even quotas are buckets and odd ones windows. The argument tells {@link Observed} which one a call is for. */
    private static EntryRequest request(int quota) {
        return EntryRequest.of(quota % 2 == 0 ? "keys" : "window" + quota).args(quota);
    }

    @Test
    void theBoundHoldsWhateverHappensToRedis() throws Exception {
        redis = redis("appendonly yes", "appendfsync no");
        Rule[] rules = {
            perValue("keys", LIMIT, DAY),
            shared(FlowRule.rate("window.*", LIMIT, DAY)).setRegex(true)
        };
        List<Instance> fleet = new ArrayList<>();
        List<Observed> stores = new ArrayList<>();
        for (int i = 0; i < INSTANCES; i++) {
            networks.add(closing(new Link(redis.port)));
            fleet.add(instance("shop", uri(networks.get(i)), store -> {}, rules));
            stores.add(new Observed(fleet.get(i).store()));
            fleet.get(i).engine().extensions().setPermitStore(stores.get(i));
        }
        awaitSharing(fleet);
        closing((AutoCloseable) () -> going.set(false));
        List<CompletableFuture<Void>> load = IntStream.range(0, 2 * INSTANCES)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> call(fleet.get(i % INSTANCES), new Random(SEED + i)), work -> new Thread(work).start()))
                .toList();

        Random random = new Random(SEED);
        List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
        faults.addAll(List.of(Fault.values()));
        Collections.shuffle(faults, random);
        for (Fault fault : faults) {
            inflict(fault, random);
            firstInUse.addAndGet(2);
            Thread.sleep(random.nextInt(500));
            firstInUse.addAndGet(3);
        }
        going.set(false);
        load.forEach(CompletableFuture::join);

        Instance auditor = instance("shop", redis.uri(), Patience::forEveryRule, rules);
        int allAlone = 0;
        for (int i = 0; i < QUOTAS; i++) {
            int quota = i;
            String name = "quota " + quota + " with seed " + SEED;
            int alone = 0;
            for (Observed store : stores) {
                assertThat(store.alone.get(quota)).as(name).isLessThanOrEqualTo(LIMIT / store.fewest.get());
                alone += store.alone.get(quota);
            }
            allAlone += alone;
            assertThat(admitted.get(quota)).as(name).isLessThanOrEqualTo(LIMIT + alone);
            eventually(() -> assertThat(auditor.remaining(request(quota)))
                    .as(name)
                    .isLessThanOrEqualTo(Math.max(0, LIMIT - admitted.get(quota))));
        }
        assertThat(allAlone).as("calls admitted without Redis").isPositive();
    }

    private void call(Instance instance, Random random) {
        while (going.get()) {
            int quota = firstInUse.get() + random.nextInt(IN_USE_TOGETHER);
            admitted.addAndGet(quota, instance.passed(1, request(quota)));
            LockSupport.parkNanos(15_000_000);
        }
    }

    private void inflict(Fault fault, Random random) throws IOException, InterruptedException {
        int millis = 50 + random.nextInt(fault == Fault.PAUSE ? 1500 : 600);
        switch (fault) {
            case PAUSE -> redis.signal("STOP");
            case DELAY -> networks.forEach(network -> network.delayReplies(() -> millis / 2));
            case CUT_ALL -> networks.forEach(Link::cut);
            case CUT_ONE -> networks.get(random.nextInt(INSTANCES)).cut();
            case RESTART -> redis.close();
        }
        Thread.sleep(millis);
        switch (fault) {
            case PAUSE -> redis.signal("CONT");
            case RESTART -> redis.start();
            default -> networks.forEach(Link::restore);
        }
    }

    /** The real store, and a count of what it let through without Redis. */
    private static final class Observed implements PermitStore {

        final AtomicIntegerArray alone = new AtomicIntegerArray(QUOTAS);

        /** An instance that is cut off for long is no longer counted by the others, whose shares then grow. */
        final AtomicInteger fewest = new AtomicInteger(INSTANCES);

        private final RedisPermitStore store;

        Observed(RedisPermitStore store) {
            this.store = store;
        }

        @Override
        public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
            return store.acquire(limit, call);
        }

        @Override
        public Answer fallBack(SharedLimit limit, Call call) {
            Answer answer = store.fallBack(limit, call);
            if (!(answer instanceof Denied)) {
                alone.incrementAndGet((Integer) call.argument(0));
            }
            return answer;
        }

        @Override
        public Duration deadline(AbstractRule rule) {
            return store.deadline(rule);
        }

        @Override
        public int instances() {
            int instances = store.instances();
            fewest.accumulateAndGet(instances, Math::min);
            return instances;
        }
    }
}
