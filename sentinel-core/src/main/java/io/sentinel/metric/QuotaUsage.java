package io.sentinel.metric;

import java.time.Duration;

/**
 * What one caller has used of a quota, within one of its windows.
 *
 * @param used the permits that have not come back yet, a debt included
 */
public record QuotaUsage(Duration window, long used) {}
