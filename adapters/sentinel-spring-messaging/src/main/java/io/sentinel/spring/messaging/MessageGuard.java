package io.sentinel.spring.messaging;

import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Priority;
import io.sentinel.spi.SentinelListener;
import io.sentinel.time.TimeSource;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** What the consumers of one engine share. Give it to the guard of each broker. It is thread-safe. */
public final class MessageGuard {

    /** The name of the context that listeners run in. Their entrance is the message's resource. */
    public static final String CONTEXT_NAME = "sentinel_messaging_context";

    static final System.Logger LOG = System.getLogger(MessageGuard.class.getName());

    private static final long LONG_HOLD_NANOS = Duration.ofMinutes(1).toNanos();

    private static final int MOST_UNCAUGHT = 10_000;

    private final Sentinel sentinel;
    private final TimeSource time;
    private final List<BiConsumer<String, Duration>> pauseListeners = new CopyOnWriteArrayList<>();
    private final Map<String, Executor> waitingThreads = new ConcurrentHashMap<>();
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final Set<List<String>> uncaught = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean inUse = new AtomicBoolean();
    private final AtomicLong ruleChanges = new AtomicLong();
    private final AtomicLong lastWarning;

    public MessageGuard(Sentinel sentinel) {
        this(sentinel, TimeSource.system());
    }

    MessageGuard(Sentinel sentinel, TimeSource time) {
        this.sentinel = sentinel;
        this.time = time;
        this.lastWarning = new AtomicLong(time.nanoTime());
        sentinel.extensions().addListener(new SentinelListener() {
            @Override
            public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
                ruleChanges.incrementAndGet();
            }
        });
    }

    /**
     * The listener is given a resource and a time that one of its consumers has just spent waiting. It runs on that
     * consumer's thread, several times a second during a long wait.
     */
    public void addPauseListener(BiConsumer<String, Duration> listener) {
        pauseListeners.add(listener);
    }

    /** The resources of the topics and queues that consumers have been set up for, also before their first message. */
    public Set<String> names() {
        return Set.copyOf(names);
    }

    void declare(String prefix, String @Nullable ... destinations) {
        if (destinations != null) {
            Stream.of(destinations).forEach(destination -> names.add(prefix + destination));
        }
    }

    /** The first resolver that answers wins, so the default priority is added late, behind the application's own. */
    Sentinel engine() {
        if (!inUse.get() && inUse.compareAndSet(false, true)) {
            sentinel.extensions()
                    .addPriorityResolver(
                            call -> CONTEXT_NAME.equals(call.caller().context()) ? Priority.SHEDDABLE : null);
        }
        return sentinel;
    }

    /** One thread for each resource, while it has work, on which the messages of asynchronous listeners wait in turn. */
    Executor waitingThread(String resource) {
        return waitingThreads.computeIfAbsent(resource, unused -> {
            CustomizableThreadFactory threads = new CustomizableThreadFactory("sentinel-messaging-");
            threads.setDaemon(true);
            return new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
        });
    }

    /** Notes that a refusal by {@code resource} has left a listener of these messages. */
    void noteUncaught(String messages, String resource) {
        if (uncaught.size() >= MOST_UNCAUGHT) {
            uncaught.clear();
        }
        uncaught.add(List.of(messages, resource));
    }

    boolean wasUncaught(String messages, String resource) {
        return uncaught.contains(List.of(messages, resource));
    }

    TimeSource time() {
        return time;
    }

    long ruleChanges() {
        return ruleChanges.get();
    }

    @SuppressWarnings("ModifyCollectionInEnhancedForLoop") // The listeners are copied on write.
    void paused(Collection<String> resources, long nanos) {
        for (BiConsumer<String, Duration> listener : pauseListeners) {
            try {
                resources.forEach(resource -> listener.accept(resource, Duration.ofNanos(nanos)));
            } catch (RuntimeException fault) {
                if (pauseListeners.remove(listener)) {
                    LOG.log(System.Logger.Level.WARNING, "A pause listener failed, and is not called again", fault);
                }
            }
        }
    }

    /** A consumer that stands still for long must not do so in silence. One warning a minute serves them all. */
    void warnIfLong(Collection<String> resources, long heldNanos, @Nullable BlockException refusal) {
        long now = time.nanoTime();
        long last = lastWarning.get();
        if (heldNanos >= LONG_HOLD_NANOS && now - last >= LONG_HOLD_NANOS && lastWarning.compareAndSet(last, now)) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A message of " + String.join(", ", resources) + " has waited for "
                            + Duration.ofNanos(heldNanos).toSeconds() + " s"
                            + (refusal == null ? "" : ". " + refusal.getMessage()));
        }
    }

    /** Nothing of ours may stop a consumer, so one that cannot be guarded runs as it would without Sentinel. */
    static void tryToGuard(@Nullable Object consumer, Runnable installHooks) {
        try {
            installHooks.run();
        } catch (RuntimeException | LinkageError fault) {
            LOG.log(System.Logger.Level.WARNING, "Rules will not apply to the messages of " + consumer, fault);
        }
    }
}
