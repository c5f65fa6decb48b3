package io.sentinel.datasource.file;

import io.sentinel.datasource.Converter;
import io.sentinel.datasource.RuleFeed;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.datasource.internal.Poller;
import io.sentinel.datasource.internal.Settling;
import io.sentinel.datasource.internal.Started;
import io.sentinel.datasource.internal.WatchedFile;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one type in a file, loaded again once its content has changed and then stopped changing. While the
 * file is faulty, missing or empty, the last good rules stay and the source's status says why. Only an empty list
 * clears them.
 *
 * <pre>{@code
 * sentinel.rules().attach(FileRuleSource.builder(RuleType.FLOW, "config/flow.yml").build());
 * }</pre>
 */
public final class FileRuleSource implements RuleSource {

    private final RuleType<?> type;
    private final String location;
    private final RuleOwner owner;
    private final RuleFormat format;
    private final Charset charset;
    private final Duration refreshInterval;
    private final ClassLoader classLoader;
    private final @Nullable Converter<String, ?> converter;

    private final Started<Poller> poller = new Started<>(Poller::close);

    private FileRuleSource(Builder builder) {
        type = builder.type;
        location = builder.location;
        owner = new RuleOwner(builder.name, RuleOwner.Tier.DATA_SOURCE);
        format = builder.format;
        charset = builder.charset;
        refreshInterval = builder.refreshInterval;
        classLoader = builder.classLoader;
        converter = builder.converter;
    }

    /** The location is a path, or one that follows {@code file:} or {@code classpath:}. */
    public static Builder builder(RuleType<?> type, String location) {
        return new Builder(type, location);
    }

    @Override
    public RuleOwner owner() {
        return owner;
    }

    /**
     * Loads the file before it returns. An empty file is reported, and watched like any other.
     *
     * @throws InvalidRulesException if the file cannot be read or has a fault
     */
    @Override
    public void start(Sink sink) {
        RuleFeed feed = RuleFeed.of(sink, type, location, format, converter).onlyEmptyListClears();
        Settling settling = converter == null
                ? Settling.of(format == RuleFormat.YAML, refreshInterval)
                : Settling.ofName(location, refreshInterval);
        try {
            WatchedFile file = WatchedFile.at(location, classLoader, charset, settling);
            file.awaitWriter();
            try {
                feed.require(file.read());
            } catch (WatchedFile.EmptyFileException e) {
                sink.failed(describe(e));
            }
            if (file.canChange()) {
                watch(file, settling, feed, sink);
            }
        } catch (IOException e) {
            throw new InvalidRulesException(List.of(describe(e)));
        }
    }

    private void watch(WatchedFile file, Settling settling, RuleFeed feed, Sink sink) {
        Poller.Task reload = () -> {
            if (file.hasChanged()) {
                feed.require(file.read());
            }
        };
        Poller started = new Poller(
                owner.name(), refreshInterval, settling::isUnderWay, reload, failure -> sink.failed(describe(failure)));
        started.start();
        poller.hold(started);
    }

    private String describe(Throwable failure) {
        return failure instanceof IOException || failure instanceof InvalidRulesException
                ? String.valueOf(failure.getMessage())
                : location + ": " + failure;
    }

    @Override
    public void close() {
        poller.close();
    }

    /** The settings of a file source. Nothing is read until the source is attached. */
    public static final class Builder {

        private final RuleType<?> type;
        private final String location;
        private String name;
        private RuleFormat format;
        private Charset charset = StandardCharsets.UTF_8;
        private Duration refreshInterval = Poller.DEFAULT_INTERVAL;
        private ClassLoader classLoader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), FileRuleSource.class.getClassLoader());
        private @Nullable Converter<String, ?> converter;

        private Builder(RuleType<?> type, String location) {
            if (location.isBlank()) {
                throw new IllegalArgumentException("The location of the " + type + " rules is empty; name a file");
            }
            this.type = Objects.requireNonNull(type, "type");
            this.location = location.strip();
            this.name = this.location;
            this.format = RuleFormat.ofFileName(location);
        }

        /** The name of the rules' owner; the location by default. A source replaces another of the same name. */
        public Builder name(String name) {
            this.name = Objects.requireNonNull(name, "name");
            return this;
        }

        /** By default, {@linkplain RuleFormat#ofFileName what the file's name says}. */
        public Builder format(RuleFormat format) {
            this.format = Objects.requireNonNull(format, "format");
            return this;
        }

        /** UTF-8 by default. Bytes that are not of this charset are a fault. */
        public Builder charset(Charset charset) {
            this.charset = Objects.requireNonNull(charset, "charset");
            return this;
        }

        /** How often the file is compared with what was loaded: 3 seconds by default, 1 ms at least. */
        public Builder refreshInterval(Duration refreshInterval) {
            this.refreshInterval = Poller.checked(refreshInterval);
            return this;
        }

        /** Finds a {@code classpath:} location; the thread's context class loader by default. */
        public Builder classLoader(ClassLoader classLoader) {
            this.classLoader = Objects.requireNonNull(classLoader, "classLoader");
            return this;
        }

        /** Reads a format of your own into a rule or a collection of rules, which are checked as any others are. */
        public Builder converter(Converter<String, ?> converter) {
            this.converter = Objects.requireNonNull(converter, "converter");
            return this;
        }

        public FileRuleSource build() {
            return new FileRuleSource(this);
        }
    }
}
