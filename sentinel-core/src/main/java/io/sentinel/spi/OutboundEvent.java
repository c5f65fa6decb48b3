package io.sentinel.spi;

/**
 * Something that the protection between services did.
 *
 * @param service the service that was called; empty for a deadline that expired outside a call to one
 * @param subject the instance's address for an ejection or a return, and otherwise the resource
 */
public record OutboundEvent(Kind kind, String service, String subject) {

    /** What happened. */
    public enum Kind {
        /** An instance was set aside, because it fails or is slow compared with its peers. */
        EJECTED,
        /** An ejected instance is in use again. */
        RESTORED,
        /** A retry was allowed, whether ours or a framework's. */
        RETRIED,
        /** A retry was not made, because the service's budget is spent. */
        BUDGET_SPENT,
        /** A call was refused or cut short, because its request had no time left. */
        DEADLINE_EXPIRED,
        /** A call was refused locally, because its backend is shedding. */
        THROTTLED
    }
}
