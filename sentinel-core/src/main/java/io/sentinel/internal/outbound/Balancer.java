package io.sentinel.internal.outbound;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * Chooses among a service's instances by two random choices (Mitzenmacher's "power of two choices"), so a call costs
 * the same among 2 instances and among 1,000. Of the two, each wins in proportion to its weight. If the better one
 * always won, the worse of two instances would get no call by which to clear or convict itself. Not thread-safe.
 */
final class Balancer {

    /** After this many pairs with an unusable instance, going through the list is the quicker way. */
    private static final int DRAWS = 3;

    private final InstanceHealth health;
    private final SplittableRandom random;

    Balancer(InstanceHealth health, SplittableRandom random) {
        this.health = health;
        this.random = random;
    }

    <T> T choose(
            List<T> instances, Function<? super T, String> address, List<String> tried, boolean idempotent, long now) {
        int size = instances.size();
        Instance recovering = tried.isEmpty() ? health.takeRecovering() : null;
        if (recovering != null && recovering.wantsProbe(idempotent, now)) {
            int index = health.list(instances, address, now).indexOf(recovering);
            if (index >= 0) {
                return instances.get(index);
            }
        }
        if (tried.isEmpty() && health.ejectedCount() <= size / 2 && !health.needsListing(now)) {
            for (int draw = 0; draw < DRAWS; draw++) {
                int first = random.nextInt(size);
                int second = other(first, size);
                Instance one = health.find(address.apply(instances.get(first)));
                Instance two = health.find(address.apply(instances.get(second)));
                if (one == null || two == null) {
                    break;
                }
                if (isUsable(one, idempotent, now) && isUsable(two, idempotent, now)) {
                    return instances.get(wins(one, two, now) ? first : second);
                }
            }
        }
        List<Instance> listed = health.list(instances, address, now);
        List<Integer> usable = usable(listed, tried, idempotent, now);
        int drawn = random.nextInt(usable.size());
        int first = usable.get(drawn);
        int second = usable.get(other(drawn, usable.size()));
        return instances.get(wins(listed.get(first), listed.get(second), now) ? first : second);
    }

    <T> List<T> eligible(
            List<T> instances, Function<? super T, String> address, List<String> tried, boolean idempotent, long now) {
        if (tried.isEmpty() && health.ejectedCount() == 0 && !health.needsListing(now)) {
            return instances;
        }
        List<Integer> usable = usable(health.list(instances, address, now), tried, idempotent, now);
        return usable.size() == instances.size()
                ? instances
                : usable.stream().map(instances::get).toList();
    }

    boolean avoids(String address, boolean idempotent, long now) {
        health.reviewUnlisted(now);
        Instance instance = health.find(address);
        return instance != null && !isUsable(instance, idempotent, now);
    }

    /**
     * The positions of the instances to choose from, of which there is at least one. At most half of this list are left
     * out as ejected, also if a filter has made it short. A retry is never used as a probe, and it would sooner go back
     * to an instance that failed it once than to one that is ejected.
     */
    private static List<Integer> usable(List<Instance> listed, List<String> tried, boolean idempotent, long now) {
        List<Instance> leftOut = listed.stream()
                .filter(instance -> tried.isEmpty() ? !isUsable(instance, idempotent, now) : instance.isEjected())
                .distinct()
                .toList();
        int room = (int) listed.stream().distinct().limit(2L * leftOut.size()).count() / 2;
        leftOut = leftOut.subList(0, room);
        List<Integer> fresh = new ArrayList<>(listed.size());
        List<Integer> again = new ArrayList<>();
        for (int i = 0; i < listed.size(); i++) {
            if (!leftOut.contains(listed.get(i))) {
                (tried.contains(listed.get(i).address) ? again : fresh).add(i);
            }
        }
        return fresh.isEmpty() ? again : fresh;
    }

    private static boolean isUsable(Instance instance, boolean idempotent, long now) {
        return !instance.isEjected() || instance.wantsProbe(idempotent, now);
    }

    private int other(int index, int size) {
        return size == 1 ? index : (index + 1 + random.nextInt(size - 1)) % size;
    }

    /** An ejected instance is among the two only when it is due for a probe, which it then gets. */
    private boolean wins(Instance one, Instance two, long now) {
        if (one.isEjected() != two.isEjected()) {
            Instance out = one.isEjected() ? one : two;
            return one.isEjected() == out.wantsProbe(true, now);
        }
        double weight = one.weight(now);
        return random.nextDouble() * (weight + two.weight(now)) < weight;
    }
}
