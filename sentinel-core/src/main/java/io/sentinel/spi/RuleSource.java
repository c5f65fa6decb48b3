package io.sentinel.spi;

import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import java.util.Collection;

/** Supplies rules and keeps them current. The engine that it is attached to closes it. */
public interface RuleSource extends AutoCloseable {

    /** The source's name and tier. Attaching a source replaces any other with the same owner. */
    RuleOwner owner();

    /** Hands over the first rules if they are at hand, and begins to watch for changes. Called once. */
    void start(Sink sink);

    /** Stops watching, and leaves no thread behind. */
    @Override
    default void close() {}

    /** Where a source delivers, from any thread. */
    interface Sink {

        /**
         * Replaces the source's rules of one type, and marks it healthy.
         *
         * @throws io.sentinel.rule.InvalidRulesException if any rule has a fault; nothing changes
         */
        <R extends Rule> void update(RuleType<R> type, Collection<R> rules);

        /**
         * Loads the rules that an earlier run kept, unless rules of that type have been delivered already. The source is
         * not healthy for that, and its status says that it runs on a copy until the type is {@linkplain #update updated}.
         *
         * @throws io.sentinel.rule.InvalidRulesException if any rule has a fault; nothing changes
         */
        default <R extends Rule> void restore(RuleType<R> type, Collection<R> rules) {
            update(type, rules);
        }

        /** The name of the application whose rules these are. */
        default String appName() {
            return "application";
        }

        /** The source could not be read or holds faults. Its rules stay; the problem is logged unless it repeats. */
        void failed(String problem);
    }
}
