package io.sentinel.datasource.remote;

import io.sentinel.datasource.Converter;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.datasource.LastGoodCopy;
import io.sentinel.datasource.RuleFeed;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.datasource.internal.Poller;
import io.sentinel.datasource.internal.Started;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one type in a remote store. It never fails to start: while the store is down or its document has
 * faults, the last good rules stay and the source's status says why. A deleted or empty document clears them,
 * unless the store {@linkplain RuleStore#losesDocuments loses documents}. It starts on the {@linkplain LastGoodCopies
 * last good copy} from an earlier run, until the store gives it a good document.
 *
 * <pre>{@code
 * RuleStore store = new NacosStore("nacos.internal:8848", "DEFAULT_GROUP", "orders-flow-rules");
 * sentinel.rules().attach(RemoteRuleSource.builder(RuleType.FLOW, store).build());
 * }</pre>
 */
public final class RemoteRuleSource implements RuleSource {

    /** How long start-up waits for a store that neither answers nor refuses. */
    public static final Duration DEFAULT_STARTUP_WAIT = Duration.ofSeconds(10);

    private static final System.Logger LOG = System.getLogger(RemoteRuleSource.class.getName());

    private final RuleType<?> type;
    private final RuleStore store;
    private final RuleOwner owner;
    private final RuleFormat format;
    private final Duration refreshInterval;
    private final Duration startupWait;
    private final @Nullable Converter<String, ?> converter;
    private volatile @Nullable LastGoodCopies copies;

    private final Started<Follower> follower = new Started<>(Follower::close);

    private RemoteRuleSource(Builder builder) {
        type = builder.type;
        store = builder.store;
        owner = new RuleOwner(builder.name, RuleOwner.Tier.DATA_SOURCE);
        format = builder.format;
        refreshInterval = builder.refreshInterval;
        startupWait = builder.startupWait;
        converter = builder.converter;
        copies = builder.copies;
    }

    /** The source, once started, closes the store. A store serves one source. */
    public static Builder builder(RuleType<?> type, RuleStore store) {
        return new Builder(type, store);
    }

    @Override
    public RuleOwner owner() {
        return owner;
    }

    /** Where the rules are. It holds no secret. */
    public String location() {
        return store.location();
    }

    /** For a container that attaches the source: the copies to use, unless the builder was given any. */
    public void defaultTo(LastGoodCopies containersCopies) {
        if (copies == null) {
            copies = containersCopies;
        }
    }

    @Override
    public void start(Sink sink) {
        Follower started = new Follower(owner.name(), store, refreshInterval, new Delivery(sink));
        started.start();
        follower.hold(started);
        if (!startupWait.isZero()) {
            awaitFirstRead(startupWait);
        }
    }

    private LastGoodCopy copyFor(String appName) {
        List<String> key = new ArrayList<>(List.of(owner.name()));
        try {
            key.addAll(store.identity());
        } catch (RuntimeException | LinkageError e) {
            LOG.log(Level.WARNING, "No last good copy of " + location() + " is kept, as it has no identity: " + e);
            return LastGoodCopies.NONE.copy(type.key());
        }
        return Objects.requireNonNullElseGet(copies, () -> LastGoodCopies.of(appName))
                .copy(type.key(), key.toArray(String[]::new));
    }

    /** Waits until the store of a started source has answered or refused, but no longer than {@code limit}. */
    public void awaitFirstRead(Duration limit) {
        follower.get().ifPresent(running -> running.awaitFirstRead(limit));
    }

    @Override
    public void close() {
        follower.close();
    }

    private final class Delivery implements Follower.Receiver {

        private final Sink sink;
        private final RuleFeed feed;
        private final LastGoodCopy copy;
        private final boolean hasCopy;
        private boolean hasExisted;

        Delivery(Sink sink) {
            this.sink = sink;
            this.feed = RuleFeed.of(sink, type, location(), format, converter);
            if (store.losesDocuments()) {
                feed.onlyEmptyListClears();
            }
            this.copy = copyFor(sink.appName());
            this.hasCopy = feed.keepIn(copy);
        }

        @Override
        public void afterRead() {
            copy.repair();
        }

        @Override
        public void accept(@Nullable String document) {
            hasExisted |= document != null;
            if (document != null && !document.isBlank()) {
                feed.offer(document);
                return;
            }
            if (!store.losesDocuments()) {
                feed.clear();
            }
            if (!hasExisted) {
                // A deletion is meant, but a document that was never there is most often a misspelt name.
                failed(location() + " does not exist; check its name, or create it with [] for no rules");
            } else if (store.losesDocuments()) {
                failed(location() + (document == null ? " no longer exists" : " is empty")
                        + "; write the rules again, or [] for no rules");
            } else {
                LOG.log(Level.WARNING, location() + " was deleted or emptied, so its rules are cleared");
            }
        }

        @Override
        public boolean wantsCachedCopy() {
            return !hasCopy || store.prefersCachedCopy();
        }

        @Override
        public void acceptCachedCopy(String document) {
            if (!document.isBlank()) {
                feed.restore(document);
            }
        }

        @Override
        public void failed(String problem) {
            sink.failed(problem);
        }
    }

    /** The settings of a remote source. Nothing is read until the source is attached. */
    public static final class Builder {

        private final RuleType<?> type;
        private final RuleStore store;
        private String name;
        private RuleFormat format;
        private Duration refreshInterval;
        private Duration startupWait = DEFAULT_STARTUP_WAIT;
        private @Nullable Converter<String, ?> converter;
        private @Nullable LastGoodCopies copies;

        private Builder(RuleType<?> type, RuleStore store) {
            this.type = Objects.requireNonNull(type, "type");
            this.store = store;
            this.name = store.location();
            this.format = RuleFormat.ofFileName(name);
            this.refreshInterval = store.refreshInterval();
        }

        /** The name of the rules' owner; the store's location by default. A source replaces another of its name. */
        public Builder name(String name) {
            this.name = Objects.requireNonNull(name, "name");
            return this;
        }

        /** By default, {@linkplain RuleFormat#ofFileName what the document's name says}. */
        public Builder format(RuleFormat format) {
            this.format = Objects.requireNonNull(format, "format");
            return this;
        }

        /** Reads a format of your own into a rule or a collection of rules. It is never given an empty document. */
        public Builder converter(Converter<String, ?> converter) {
            this.converter = Objects.requireNonNull(converter, "converter");
            return this;
        }

        /** The longest pause between two reads, 1 ms at least. By default, what suits the store. */
        public Builder refreshInterval(Duration refreshInterval) {
            this.refreshInterval = Poller.checked(refreshInterval);
            return this;
        }

        /** How long attaching waits for a store that neither answers nor refuses; 10 seconds by default. */
        public Builder startupWait(Duration startupWait) {
            this.startupWait = Objects.requireNonNull(startupWait, "startupWait");
            return this;
        }

        /** Where the last good rules are kept. By default, {@linkplain LastGoodCopies#of(String) the JVM's settings} say. */
        public Builder lastGoodCopies(LastGoodCopies copies) {
            this.copies = Objects.requireNonNull(copies, "copies");
            return this;
        }

        public RemoteRuleSource build() {
            return new RemoteRuleSource(this);
        }
    }
}
