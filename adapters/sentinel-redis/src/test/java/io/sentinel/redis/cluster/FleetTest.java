package io.sentinel.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lettuce.core.RedisURI;
import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.it.servers.Link;
import io.sentinel.it.servers.WithRedis;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Allowance;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** Engines that share limits, and the servers that they share them through. Redis's clock cannot be faked, so windows are long. */
abstract class FleetTest extends WithRedis {

    static final Duration HOUR = Duration.ofHours(1);
    static final Duration DAY = Duration.ofDays(1);

    record Instance(Sentinel engine, RedisPermitStore store) {

        int passed(int attempts, EntryRequest request) {
            int passed = 0;
            for (int i = 0; i < attempts; i++) {
                try {
                    engine.entry(request).exit();
                    passed++;
                } catch (BlockException refused) {
                    assertThat(refused.getRule()).isNotNull();
                }
            }
            return passed;
        }

        int passed(int attempts, String resource) {
            return passed(attempts, EntryRequest.of(resource));
        }

        /** Sends all without waiting for any. */
        int passedAtOnce(Stream<EntryRequest> requests) {
            List<AsyncEntry> entries = admitted(requests);
            entries.forEach(AsyncEntry::exit);
            return entries.size();
        }

        /** The calls that were admitted, which go on. */
        List<AsyncEntry> held(int attempts, String resource) {
            return admitted(Stream.generate(() -> EntryRequest.of(resource)).limit(attempts));
        }

        private List<AsyncEntry> admitted(Stream<EntryRequest> requests) {
            return requests.map(engine::admit).toList().stream()
                    .map(call -> call.exceptionally(refused -> null).join())
                    .filter(Objects::nonNull)
                    .toList();
        }

        /** Asks with a call that has no weight. */
        Allowance allowance(EntryRequest request) {
            try (Entry entry = engine.entry(request.count(0))) {
                return entry.allowance().orElseThrow(() -> new AssertionError("Redis has not said what is left"));
            }
        }

        long remaining(EntryRequest request) {
            return allowance(request).remaining();
        }
    }

    static FlowRule shared(FlowRule rule) {
        return rule.setClusterMode(true);
    }

    static ParamFlowRule perValue(String resource, int count, Duration window) {
        return ParamFlowRule.rate(resource, count, window).perArgument(0).setClusterMode(true);
    }

    static EntryRequest key(String value) {
        return EntryRequest.of("keys").args(value);
    }

    /** For tests of outages, which have to sit out the deadline. */
    static void withinASecond(RedisPermitStore.Builder store) {
        store.deadline(Duration.ofSeconds(1));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(25))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .untilAsserted(assertion);
    }

    static void awaitSharing(List<Instance> fleet) {
        eventually(() -> assertThat(fleet)
                .allMatch(each -> each.store().isSharing() && each.store().instances() == fleet.size()));
    }

    /** Waits until the instances have given up on Redis, and decide at once. */
    static void awaitAlone(List<Instance> fleet) {
        eventually(() -> assertThat(fleet).noneMatch(each -> each.store().isSharing()));
        long end = System.nanoTime()
                + fleet.get(0).store().deadline(FlowRule.rate("r", 1, DAY)).toNanos();
        eventually(() -> assertThat(System.nanoTime() - end).isPositive());
    }

    /** The warnings that are logged from now on. */
    List<String> warnings() {
        List<String> lines = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("io.sentinel");
        Handler handler = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord line) {
                if (line.getLevel().equals(Level.WARNING)) {
                    lines.add(line.getMessage());
                }
            }
        };
        logger.addHandler(handler);
        closing((AutoCloseable) () -> logger.removeHandler(handler));
        return lines;
    }

    static RedisURI uri(Link toRedis) {
        return RedisURI.create("127.0.0.1", toRedis.port());
    }

    /** It connects with its first call. */
    Instance unstarted(String namespace, RedisURI address, Consumer<RedisPermitStore.Builder> settings, Rule... rules) {
        RedisPermitStore.Builder builder =
                RedisPermitStore.builder(namespace, address).lastGoodCopies(LastGoodCopies.NONE);
        settings.accept(builder);
        RedisPermitStore store = closing(builder.build());
        Sentinel engine = closing(Sentinel.builder().build());
        engine.rules().load(rules);
        engine.extensions().setPermitStore(store);
        return new Instance(engine, store);
    }

    Instance instance(String namespace, RedisURI address, Consumer<RedisPermitStore.Builder> settings, Rule... rules) {
        Instance instance = unstarted(namespace, address, settings, rules);
        instance.store().start();
        return instance;
    }

    Instance instance(String namespace, RedisURI address, Rule... rules) {
        return instance(namespace, address, Patience::forEveryRule, rules);
    }

    List<Instance> fleet(int size, RedisURI address, Consumer<RedisPermitStore.Builder> settings, Rule... rules) {
        List<Instance> fleet = Stream.generate(() -> instance("shop", address, settings, rules))
                .limit(size)
                .toList();
        awaitSharing(fleet);
        return fleet;
    }

    List<Instance> pair(RedisURI address, Rule... rules) {
        return fleet(2, address, Patience::forEveryRule, rules);
    }

    /** One instance takes more than its share of a fresh limit of 10, and the other gets just the rest. */
    static void assertShared(List<Instance> fleet, String resource) {
        assertThat(List.of(fleet.get(0).passed(8, resource), fleet.get(1).passed(8, resource)))
                .containsExactly(8, 2);
    }

    static Rule tenAnHourForEveryResource() {
        return shared(FlowRule.rate(".*", 10, HOUR)).setRegex(true);
    }
}
