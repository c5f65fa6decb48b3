package io.sentinel.redis.cluster;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.datasource.internal.Threads;
import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.RuleFault;
import io.sentinel.spi.Call;
import io.sentinel.spi.PermitStore;
import io.sentinel.time.TimeSource;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Shares the limits of rules in cluster mode through Redis or Valkey: one server, Redis Sentinel or Redis Cluster.
 *
 * <pre>{@code
 * RedisPermitStore store = RedisPermitStore.builder("orders", RedisURI.create("redis://redis")).build();
 * store.start();
 * sentinel.extensions().setPermitStore(store);
 * }</pre>
 *
 * <p>No method but {@link #start} and {@link #close} blocks. Whoever builds the store closes it.
 */
public final class RedisPermitStore implements PermitStore, AutoCloseable {

    private static final System.Logger LOG = System.getLogger("io.sentinel");

    /** Keys under this prefix are a released format. Their names and contents must stay as earlier versions read them. */
    private static final String KEY_PREFIX = "sentinel:v1:";

    private static final long TIDY_MILLIS = 100;
    private static final long HEARTBEAT_MILLIS = 500;
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(3);
    private static final Answer NEVER = new Denied(Duration.ZERO);

    private final Deadlines deadlines;
    private final TimeSource upkeepTime;
    private final Link link;
    private final Counters counters;
    private final AtomicBoolean started = new AtomicBoolean();

    /** Two threads, as connecting blocks and leases must be renewed meanwhile. */
    private final ScheduledExecutorService background =
            Executors.newScheduledThreadPool(2, work -> Threads.daemon("sentinel-redis", work));

    private RedisPermitStore(Builder builder) {
        String prefix = KEY_PREFIX + builder.namespace + ":";
        deadlines = builder.deadlines;
        upkeepTime = builder.upkeepTime;
        Fleet fleet = new Fleet(prefix + "instances", builder.copies.copy("instances", builder.namespace));
        link = new Link(
                builder.addresses, builder.ssl, fleet, deadlines.others().toNanos(), this::wake);
        counters = new Counters(link, prefix, deadlines, builder.maxKeysPerRule);
    }

    /**
     * Stores with the same namespace share their limits.
     *
     * @param addresses one server or Redis Sentinel address, a master and its replicas in any order, or any nodes of
     *     a Redis Cluster; the store sets their time-outs
     */
    public static Builder builder(String namespace, RedisURI... addresses) {
        return new Builder(namespace, List.of(addresses));
    }

    /**
     * Connects, and waits up to three seconds for the first answer. Redis being down is no error: it is tried again
     * twice a second. Otherwise the first call to {@link #acquire} connects, and the earliest calls fall back.
     */
    @Override
    public void start() {
        long end = System.nanoTime() + FIRST_ANSWER.toNanos();
        boolean first = begin();
        while (first
                && !(isSharing() && link.isWarm())
                && end - System.nanoTime() > 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    private boolean begin() {
        boolean first = !started.get() && started.compareAndSet(false, true) && !background.isShutdown();
        if (first) {
            repeat(link::maintain, 0, HEARTBEAT_MILLIS);
            repeat(counters::tidy, 0, TIDY_MILLIS);
        }
        return first;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
    private void repeat(Runnable task, long delayMillis, long pauseMillis) {
        Runnable step = () -> {
            attempt(task);
            repeat(task, pauseMillis, pauseMillis);
        };
        upkeepTime.schedule(step, TimeUnit.MILLISECONDS.toNanos(delayMillis), background);
    }

    private static void attempt(Runnable upkeep) {
        try {
            upkeep.run();
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "Upkeep of the cluster limits failed, and is tried again", e);
        }
    }

    /** Calls may be waiting for a connection, so it is opened and used without waiting for the next round of upkeep. */
    private void wake() {
        try {
            background.execute(() -> attempt(link.isConnected() ? counters::tidy : link::maintain));
        } catch (RejectedExecutionException closed) {
            // Nothing is left to keep up.
        }
    }

    @Override
    public CompletionStage<Answer> acquire(SharedLimit limit, Call call) {
        begin();
        Size size = Size.of(limit);
        return canFit(call, size) ? counters.acquire(limit, size, call) : CompletableFuture.completedFuture(NEVER);
    }

    @Override
    public Answer fallBack(SharedLimit limit, Call call) {
        Size size = Size.of(limit);
        return canFit(call, size) ? counters.fallBack(limit, size, call) : NEVER;
    }

    @Override
    public void charge(SharedLimit limit, String resource, long permits, long mostOwed) {
        Size size = Size.of(limit);
        if (size.script() == Script.WINDOW && size.capacity() > 0) {
            counters.charge(limit, size, resource, permits, Math.min(mostOwed, (long) Size.LARGEST));
        }
    }

    @Override
    public CompletionStage<Long> used(SharedLimit limit, String resource) {
        return counters.used(limit, Size.of(limit), resource);
    }

    @Override
    public CompletionStage<Void> reset(SharedLimit limit, String resource) {
        return counters.reset(limit, resource);
    }

    private static boolean canFit(Call call, Size size) {
        return size.capacity() > 0
                && (call.count() <= size.capacity() || (call.mayOverdraw() && size.script() != Script.PLACES));
    }

    @Override
    public Duration deadline() {
        return deadlines.shortWindows();
    }

    @Override
    public Duration deadline(AbstractRule rule) {
        return deadlines.of(rule);
    }

    @Override
    public int instances() {
        return link.fleet().size();
    }

    /** Whether Redis is answering in time for every rule that has been used. If not, each instance enforces its share. */
    public boolean isSharing() {
        return link.isSharing(System.nanoTime());
    }

    @Override
    public void close() {
        background.shutdownNow();
        try {
            background.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        counters.tidy();
        link.close();
    }

    /** The settings of a store. */
    public static final class Builder {

        private final String namespace;
        private final List<RedisURI> addresses;
        private SslOptions ssl = SslOptions.create();
        private Deadlines deadlines = Deadlines.DEFAULT;
        private int maxKeysPerRule = 200_000;
        private LastGoodCopies copies;
        private TimeSource upkeepTime = TimeSource.system();

        private Builder(String namespace, List<RedisURI> addresses) {
            // Braces would put every key in one slot of a cluster, and a colon could make two namespaces overlap.
            if (!namespace.matches("[^{}:\\s]+")) {
                throw new IllegalArgumentException(
                        new RuleFault("namespace", namespace, "a name without blanks, colons or braces").toString());
            }
            if (addresses.isEmpty()) {
                throw new IllegalArgumentException("There is no address of Redis");
            }
            this.namespace = namespace;
            this.addresses = addresses;
            this.copies = LastGoodCopies.of(namespace);
        }

        /** What {@code rediss://} addresses trust and present; the JVM's stores by default. */
        public Builder ssl(SslOptions ssl) {
            this.ssl = ssl;
            return this;
        }

        /**
         * The longest that a call of any rule waits for Redis, which is taken as gone once it is slower. By default it
         * is 20 ms for a window under a minute, and 250 ms for a longer one and for a concurrency limit.
         */
        public Builder deadline(Duration deadline) {
            if (deadline.toMillis() < 1 || deadline.compareTo(Connector.TIMEOUT) > 0) {
                throw new IllegalArgumentException(
                        "deadline is " + deadline.toMillis() + " ms; use 1 to " + Connector.TIMEOUT.toMillis());
            }
            return deadlines(new Deadlines(deadline, deadline));
        }

        Builder deadlines(Deadlines deadlines) {
            this.deadlines = deadlines;
            return this;
        }

        /**
         * The most values, origins or matching resources for which one rate rule keeps a key in Redis: 200,000 by
         * default. For further ones each instance enforces its share.
         */
        public Builder maxKeysPerRule(int max) {
            if (max < 1) {
                throw new IllegalArgumentException(new RuleFault("maxKeysPerRule", max, "1 or more").toString());
            }
            this.maxKeysPerRule = max;
            return this;
        }

        /**
         * Where the number of instances is kept, so that an instance that starts while Redis is down knows its share.
         * By default it is kept under the user's home, by the name of the namespace.
         */
        public Builder lastGoodCopies(LastGoodCopies copies) {
            this.copies = copies;
            return this;
        }

        /** Paces heartbeats and new attempts to connect. Deadlines and leases always run on the real clock. */
        Builder upkeepTime(TimeSource time) {
            this.upkeepTime = time;
            return this;
        }

        public RedisPermitStore build() {
            return new RedisPermitStore(this);
        }
    }
}
