package io.sentinel.internal.keys;

/**
 * A value as one origin sends it, for a rule under which each origin counts each value apart.
 *
 * <p>A shared store knows a key by its class name and its text. To change either would reopen the quotas spent there.
 */
public record OriginKey(String origin, Object value) {

    @Override
    public String toString() {
        return origin.length() + ":" + origin
                + (value instanceof String ? "" : value.getClass().getName()) + "=" + value;
    }
}
