package io.sentinel.block;

import java.time.Duration;
import java.util.List;

/** A caller has used up a quota, or lacks the key that the quota requires. It never holds the caller's key. */
public final class QuotaException extends BlockException {

    private static final long serialVersionUID = 1L;

    private final String quotaName;
    private final QuotaAllowance[] allowances;
    private final boolean keyMissing;

    /** {@code retryAfter} is zero if it is not known. */
    public QuotaException(String resourceName, String quotaName, Duration retryAfter, List<QuotaAllowance> allowances) {
        this(resourceName, quotaName, retryAfter.toNanos(), allowances, false);
    }

    QuotaException(
            String resourceName,
            String quotaName,
            long retryAfterNanos,
            List<QuotaAllowance> allowances,
            boolean keyMissing) {
        super(resourceName, quotaName, null, retryAfterNanos);
        this.quotaName = quotaName;
        this.allowances = allowances.toArray(QuotaAllowance[]::new);
        this.keyMissing = keyMissing;
    }

    /** The refusal of a call that has no key, by a quota with {@code when-missing: refuse}. */
    public static QuotaException keyMissing(String resourceName, String quotaName) {
        return new QuotaException(resourceName, quotaName, 0, List.of(), true);
    }

    @Override
    public Kind getKind() {
        return Kind.QUOTA;
    }

    /** The name of the rule; empty for a refusal that crossed the network. */
    public String getQuotaName() {
        return quotaName;
    }

    /** What the caller has left of the quota's limits; empty if the rule does not tell callers. */
    public List<QuotaAllowance> getAllowances() {
        return List.of(allowances);
    }

    /** Whether the call was refused for having no key, in which case trying again does not help. */
    public boolean isKeyMissing() {
        return keyMissing;
    }
}
