package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.SECOND;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * State by name, for names that may be without number, such as hosts and paths. When the table is full it drops what is
 * idle, and the names that still do not fit share one entry. It is thread-safe.
 */
final class BoundedTable<V> {

    /** The name of the shared entry. */
    static final String OTHERS = "(others)";

    /** Longer than anything here remembers, so that dropping an entry loses nothing that would still be used. */
    private static final long IDLE_NANOS = 120 * SECOND;

    private final int capacity;
    private final Function<String, V> create;
    private final Map<String, Slot<V>> slots = new ConcurrentHashMap<>();
    private long sweptAt;

    BoundedTable(int capacity, Function<String, V> create) {
        this.capacity = capacity;
        this.create = create;
    }

    V get(String name, long now) {
        Slot<V> slot = slots.get(name);
        if (slot == null) {
            slot = add(name, now);
        }
        // Writing only once a second keeps a busy entry in every core's cache.
        if (now - slot.usedAt > SECOND) {
            slot.usedAt = now;
        }
        return slot.value;
    }

    @Nullable
    V find(String name) {
        Slot<V> slot = slots.get(name);
        return slot == null ? null : slot.value;
    }

    List<V> values() {
        return slots.values().stream().map(slot -> slot.value).toList();
    }

    private synchronized Slot<V> add(String name, long now) {
        if (slots.size() >= capacity && now - sweptAt > SECOND) {
            sweptAt = now;
            slots.values().removeIf(slot -> now - slot.usedAt > IDLE_NANOS);
        }
        String key = slots.size() < capacity || slots.containsKey(name) ? name : OTHERS;
        return slots.computeIfAbsent(key, absent -> new Slot<>(create.apply(absent), now));
    }

    private static final class Slot<V> {
        final V value;
        volatile long usedAt;

        Slot(V value, long now) {
            this.value = value;
            this.usedAt = now;
        }
    }
}
