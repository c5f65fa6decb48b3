package io.sentinel.internal.engine;

/** A rule as the engine runs it: read from its bean once, and immutable. */
public interface Spec {

    /** What the rule counts, without its threshold. Over a reload, state passes between rules of equal identity. */
    Object identity();
}
