package io.sentinel;

import io.sentinel.internal.quota.QuotaSpec;
import io.sentinel.spi.RequestParts;
import java.util.List;

/** A quota that covers paths, for a web adapter to match requests against. Immutable. */
public final class PathQuota {

    private final QuotaSpec spec;
    private final boolean needsUser;

    PathQuota(QuotaSpec spec) {
        this.spec = spec;
        this.needsUser = spec.needsUser();
    }

    public String name() {
        return spec.name();
    }

    /** Spring's path patterns. */
    public List<String> paths() {
        return spec.paths();
    }

    /** GET includes HEAD, as a server answers both with one handler. */
    public boolean coversMethod(String httpMethod) {
        return spec.methods().isEmpty()
                || spec.methods().contains(httpMethod)
                || (httpMethod.equals("HEAD") && spec.methods().contains("GET"));
    }

    /** Whether the quota must be asked after authentication. Any other is asked before it. */
    public boolean needsUser() {
        return needsUser;
    }

    /**
     * Describes a request that matches. No other rule applies to its entry, which holds nothing and so may end at once.
     * Later entries of the request must be {@linkplain EntryRequest#within within} it.
     *
     * @param parts its path variables are those of the pattern that matched
     */
    public EntryRequest request(RequestParts parts) {
        return EntryRequest.of(spec.resource()).parts(parts);
    }

    @Override
    public String toString() {
        return spec.resource();
    }
}
