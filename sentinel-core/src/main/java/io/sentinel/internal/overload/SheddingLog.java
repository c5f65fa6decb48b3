package io.sentinel.internal.overload;

import static io.sentinel.internal.EngineClock.MILLISECOND;
import static io.sentinel.internal.EngineClock.SECOND;

import io.sentinel.internal.log.LogText;
import io.sentinel.spi.Call;
import io.sentinel.spi.Priority;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Logs the start and the end of shedding, each in one sentence that says what the bottleneck is and who was shed. Any
 * thread may count refusals; only the thread that closes rounds may update it.
 */
final class SheddingLog {

    private static final System.Logger LOG = System.getLogger("io.sentinel.overload");

    /** The start is logged after this long, by when the refusals show who is shed. */
    private static final long START_DELAY_NANOS = 500 * MILLISECOND;

    /** The end is logged after this long without shedding, so that load that comes in waves is one overload. */
    private static final long END_DELAY_NANOS = 5 * SECOND;

    private static final int MOST_NAMES = 5;
    private static final int LONGEST_NAME = 100;

    /** After the first so many refusals, one in so many is looked at, so that a flood does not wait for the lock. */
    private static final int SAMPLED = 16;

    /** Fewer refusals than this can be mostly one tenant's by chance. */
    private static final int FEWEST_TO_BLAME = 12;

    private final AtomicLong refused = new AtomicLong();

    // Guarded by this.
    private final Set<String> resources = new LinkedHashSet<>();
    private final Set<Priority> priorities = EnumSet.noneOf(Priority.class);
    private long sampled;

    // The tenant with the most refusals, if any has over half, by the majority vote of Boyer and Moore.
    private String leader = "";
    private boolean leaderIsOrigin;
    private long lead;

    private long startedAt;
    private long lastSheddingAt;
    private String cause = "";
    private boolean active;
    private boolean announced;

    void refused(Call call, String tenant) {
        long before = refused.getAndIncrement();
        if (before < SAMPLED || before % SAMPLED == 0) {
            sample(call, tenant);
        }
    }

    private synchronized void sample(Call call, String tenant) {
        sampled++;
        priorities.add(call.priority());
        if (resources.size() <= MOST_NAMES) {
            resources.add(call.resource());
        }
        if (lead == 0) {
            leader = tenant;
            leaderIsOrigin = tenant.equals(call.caller().origin());
        }
        lead += tenant.equals(leader) ? 1 : -1;
    }

    /** Whether an overload has begun whose end is not logged yet. */
    boolean isActive() {
        return active;
    }

    /** {@code currentCause} completes "because", and is asked for only when it is logged. */
    void update(boolean shedding, Supplier<String> currentCause, long now) {
        if (shedding) {
            startedAt = active ? startedAt : now;
            active = true;
            lastSheddingAt = now;
        } else if (!active) {
            return;
        }
        if (!announced && refused.get() > 0 && (!shedding || now - startedAt >= START_DELAY_NANOS)) {
            announced = true;
            cause = currentCause.get();
            LOG.log(Level.WARNING, "Sentinel has started to shed " + whoWasShed() + ", because " + cause + ".");
        }
    }

    /**
     * Ends the overloads that are over. A resource can pass from one limit to another, so an end waits while another log
     * still sheds one of the resources that it would name.
     */
    static void endThoseOver(List<SheddingLog> logs, long now) {
        for (SheddingLog log : logs) {
            if (log.active
                    && log.isOver(now)
                    && logs.stream().noneMatch(other -> other.active && !other.isOver(now) && log.overlaps(other))) {
                log.end();
            }
        }
    }

    private boolean isOver(long now) {
        return now - lastSheddingAt >= END_DELAY_NANOS;
    }

    private boolean overlaps(SheddingLog other) {
        return !Collections.disjoint(resources(), other.resources());
    }

    private synchronized Set<String> resources() {
        return Set.copyOf(resources);
    }

    private synchronized void end() {
        if (announced) {
            LOG.log(
                    Level.INFO,
                    String.format(
                            Locale.ROOT,
                            "Sentinel has stopped shedding after %.1f s, in which it refused %d %s; the cause was that %s.",
                            (lastSheddingAt - startedAt) / (double) SECOND,
                            refused.get(),
                            whoWasShed(),
                            cause));
        }
        active = false;
        announced = false;
        refused.set(0);
        resources.clear();
        priorities.clear();
        sampled = 0;
        lead = 0;
    }

    /** A tenant is named only if it is an origin. Any other may be an API key or a person's address. */
    private synchronized String whoWasShed() {
        String classes = priorities.stream()
                .map(priority -> priority.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" and "));
        String names =
                resources.stream().limit(MOST_NAMES).map(SheddingLog::text).collect(Collectors.joining(", "));
        String tenant = leader.isEmpty() || sampled < FEWEST_TO_BLAME || lead <= sampled / 2
                ? ""
                : leaderIsOrigin ? " (mostly from the origin " + text(leader) + ")" : " (mostly from one tenant)";
        return classes + " calls to " + names + (resources.size() > MOST_NAMES ? " and others" : "") + tenant;
    }

    private static String text(String name) {
        return LogText.field(name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name);
    }
}
