package io.sentinel.block;

import java.io.Serializable;
import java.time.Duration;

/**
 * What one caller has left of one limit of a quota.
 *
 * @param quota the rule's name, which has only ASCII letters, digits, dots, hyphens and underscores
 * @param limit the permits in each window, on the caller's plan
 * @param remaining the permits that are free; 0 for a caller in debt
 * @param reset how long until the caller has more than {@code remaining}; zero if nothing is used
 */
public record QuotaAllowance(String quota, long limit, Duration window, long remaining, Duration reset)
        implements Serializable {}
