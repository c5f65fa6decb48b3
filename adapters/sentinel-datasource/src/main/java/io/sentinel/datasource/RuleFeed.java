package io.sentinel.datasource;

import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The step that all sources share: from a document's text to rules to the engine. A source only has to fetch the
 * text. Thread-safe.
 */
public final class RuleFeed {

    private final RuleSource.Sink sink;
    private final Reading<?> reading;
    private final ReentrantLock lock = new ReentrantLock();
    private boolean hasDelivered;
    private boolean onlyEmptyListClears;
    private @Nullable LastGoodCopy copy;

    private RuleFeed(RuleSource.Sink sink, Reading<?> reading) {
        this.sink = sink;
        this.reading = reading;
    }

    /** A feed of documents that {@link RuleCodec} reads. Faults call them {@code sourceName}. */
    public static <R extends Rule> RuleFeed of(
            RuleSource.Sink sink, RuleType<R> type, String sourceName, RuleFormat format) {
        return new RuleFeed(
                sink,
                new Reading<>(
                        type,
                        sourceName,
                        text -> RuleCodec.read(type, sourceName, text, format),
                        text -> RuleCodec.holdsAList(type, text, format)));
    }

    /**
     * The same, unless there is a converter: that then reads each document in place of the codec, into a rule or a
     * collection of rules. Null from it is a fault.
     */
    public static <R extends Rule> RuleFeed of(
            RuleSource.Sink sink,
            RuleType<R> type,
            String sourceName,
            RuleFormat format,
            @Nullable Converter<String, ?> converter) {
        if (converter == null) {
            return of(sink, type, sourceName, format);
        }
        return new RuleFeed(
                sink,
                new Reading<>(
                        type,
                        sourceName,
                        text -> DocumentReader.read(type, sourceName, rules -> convert(converter, text, rules)),
                        text -> true));
    }

    private static void convert(Converter<String, ?> converter, String text, DocumentReader<?> rules) {
        Object made;
        try {
            made = converter.convert(text);
        } catch (RuntimeException e) {
            throw new Unreadable(Node.NO_LINE, "the converter failed with " + e);
        }
        if (made == null) {
            throw new Unreadable(Node.NO_LINE, "the converter returned null; return an empty list for no rules");
        }
        (made instanceof Collection<?> many ? many : List.of(made)).forEach(rules::converted);
    }

    /**
     * From now on, a document with nothing in it but comments is reported and keeps the rules. This suits a place where
     * a document can be seen half written.
     */
    public RuleFeed onlyEmptyListClears() {
        locked(() -> onlyEmptyListClears = true);
        return this;
    }

    /**
     * Restores the rules that an earlier run left in {@code copy}, and from now on keeps there all that are loaded.
     *
     * @return whether there was a copy
     */
    public boolean keepIn(LastGoodCopy copy) {
        lock.lock();
        try {
            this.copy = copy;
            return restore(reading.type(), copy);
        } finally {
            lock.unlock();
        }
    }

    /** Loads a copy of a document that a store's client has kept. Its faults are not the store's, and go unreported. */
    public void restore(String text) {
        locked(() -> restore(reading, text));
    }

    /**
     * Loads all of a document or none of it.
     *
     * @throws InvalidRulesException if it has a fault
     */
    public void require(String text) {
        locked(() -> require(reading, text));
    }

    /**
     * Loads a document from a store that must never stop the application. If it has faults, they are reported and the
     * rules stay; but if there are none to keep yet, its valid rules load.
     */
    public void offer(String text) {
        locked(() -> offer(reading, text));
    }

    /** The document was deleted, so its rules go, and the next one counts as the first. */
    public void clear() {
        locked(() -> {
            deliver(reading.type(), List.of());
            hasDelivered = false;
        });
    }

    private <R extends Rule> void require(Reading<R> as, String text) {
        List<R> rules = as.reader().apply(text).orThrow();
        if (!rules.isEmpty() || mayClear(text)) {
            deliver(as.type(), rules);
        }
    }

    private <R extends Rule> void offer(Reading<R> as, String text) {
        RuleDocument<R> document = as.reader().apply(text);
        boolean faulty = !document.faults().isEmpty();
        if (document.validRules().isEmpty() ? !faulty && mayClear(text) : !faulty || !hasDelivered) {
            deliver(as.type(), document.validRules());
        }
        if (faulty) {
            sink.failed(String.join("\n", document.faults()));
        }
    }

    /** Reports the document if it may not. */
    private boolean mayClear(String text) {
        if (onlyEmptyListClears && !reading.holdsAList().test(text)) {
            sink.failed(reading.sourceName() + ": the document holds no list of rules; write [] for no rules");
            return false;
        }
        return true;
    }

    private <R extends Rule> boolean restore(RuleType<R> type, LastGoodCopy from) {
        return from.readRules(type).map(rules -> restore(type, rules)).orElse(false);
    }

    private <R extends Rule> void restore(Reading<R> as, String text) {
        RuleDocument<R> document = as.reader().apply(text);
        if (!document.validRules().isEmpty() && (document.faults().isEmpty() || !hasDelivered)) {
            restore(as.type(), document.validRules());
        }
    }

    private <R extends Rule> boolean restore(RuleType<R> type, List<R> rules) {
        try {
            sink.restore(type, rules);
        } catch (InvalidRulesException e) {
            LastGoodCopies.LOG.log(
                    Level.WARNING, "The copy of " + reading.sourceName() + " is not used: " + e.getMessage());
            return false;
        }
        hasDelivered |= !rules.isEmpty();
        return true;
    }

    private <R extends Rule> void deliver(RuleType<R> type, List<R> rules) {
        sink.update(type, rules);
        hasDelivered = true;
        if (copy != null) {
            copy.writeRules(rules);
        }
    }

    private void locked(Runnable work) {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    private record Reading<R extends Rule>(
            RuleType<R> type,
            String sourceName,
            Function<String, RuleDocument<R>> reader,
            Predicate<String> holdsAList) {}
}
