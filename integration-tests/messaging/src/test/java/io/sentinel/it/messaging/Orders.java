package io.sentinel.it.messaging;

import io.sentinel.Sentinel;
import io.sentinel.annotation.SentinelResource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * What every listener calls. A message is {@code <destination>/<number>}, and is saved through the resource
 * {@code database:<destination>}. One that ends in {@code /bad} always fails.
 */
class Orders {

    private static final Map<String, List<Integer>> SAVED = new ConcurrentHashMap<>();
    private static final Map<String, Integer> LARGEST_BATCH = new ConcurrentHashMap<>();

    private final Sentinel sentinel;

    Orders(Sentinel sentinel) {
        this.sentinel = sentinel;
    }

    /** By all applications of this JVM. */
    static List<Integer> saved(String destination) {
        return SAVED.computeIfAbsent(destination, unused -> new CopyOnWriteArrayList<>());
    }

    static int largestBatch(String destination) {
        return LARGEST_BATCH.get(destination);
    }

    public void saveAll(List<String> batch) {
        LARGEST_BATCH.merge(batch.get(0).split("/", -1)[0], batch.size(), Math::max);
        batch.forEach(this::save);
    }

    static void forget() {
        LARGEST_BATCH.clear();
        SAVED.clear();
    }

    @SentinelResource("orders")
    public void save(String message) {
        String[] parts = message.split("/", -1);
        if (parts[1].equals("bad")) {
            throw new IllegalStateException("The database is down");
        }
        sentinel.call("database:" + parts[0], () -> saved(parts[0]).add(Integer.valueOf(parts[1])));
    }
}
