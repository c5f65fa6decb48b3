package io.sentinel.dashboard.fleet;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One running, or lately running, copy of an application.
 *
 * @param version that of its library
 * @param alibaba whether that library is Alibaba's
 * @param healthy whether it was heard from lately
 * @param appliedVersion the rule version that it has applied; 0 if none of this database's
 * @param upToDate whether that is the latest, with no kept types and no problem
 * @param keptTypes the rule types for which it still enforces rules from another database
 * @param problem why its rules are not exactly the saved ones, if that is known
 * @param droppedSeconds seconds of metrics that it had no room to buffer
 */
public record AppInstance(
        String id,
        String address,
        String hostname,
        String version,
        boolean alibaba,
        boolean gateway,
        Instant lastSeen,
        boolean healthy,
        long appliedVersion,
        boolean upToDate,
        List<String> keptTypes,
        @Nullable String problem,
        long droppedSeconds) {}
