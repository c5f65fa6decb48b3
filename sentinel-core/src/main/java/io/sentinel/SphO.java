package io.sentinel;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Like {@link SphU}, but a refusal is {@code false}. After {@code true}, call {@link #exit()} on the same thread. */
public final class SphO {

    private SphO() {}

    public static boolean entry(String name) {
        return enter(EntryRequest.of(name));
    }

    public static boolean entry(String name, int count) {
        return enter(EntryRequest.of(name).count(count));
    }

    public static boolean entry(String name, EntryType type) {
        return enter(EntryRequest.of(name).type(type));
    }

    public static boolean entry(String name, EntryType type, int count) {
        return enter(EntryRequest.of(name).type(type).count(count));
    }

    public static boolean entry(String name, EntryType type, int count, @Nullable Object... args) {
        return enter(EntryRequest.of(name).type(type).count(count).args(args));
    }

    public static boolean entry(Method method) {
        return entry(ResourceWrapper.of(method).name());
    }

    public static boolean entry(Method method, int count) {
        return entry(ResourceWrapper.of(method).name(), count);
    }

    public static boolean entry(Method method, EntryType type) {
        return entry(ResourceWrapper.of(method).name(), type);
    }

    public static boolean entry(Method method, EntryType type, int count) {
        return entry(ResourceWrapper.of(method).name(), type, count);
    }

    public static boolean entry(Method method, EntryType type, int count, @Nullable Object... args) {
        return entry(ResourceWrapper.of(method).name(), type, count, args);
    }

    /** Ends the thread's current entry, if it has one. */
    public static void exit() {
        CallEntry current = ThreadScope.get().currentEntry();
        if (current != null) {
            current.exit();
        }
    }

    /** The same as {@link #exit()}: an entry releases what it took. */
    public static void exit(int count) {
        exit();
    }

    /** The same as {@link #exit()}: an entry releases what it took. */
    public static void exit(int count, @Nullable Object... args) {
        exit();
    }

    private static boolean enter(EntryRequest request) {
        ThreadScope scope = ThreadScope.get();
        Sentinel engine = Engines.of(scope);
        return engine.enter(engine.newEntry(request, scope), request, scope) == null;
    }
}
