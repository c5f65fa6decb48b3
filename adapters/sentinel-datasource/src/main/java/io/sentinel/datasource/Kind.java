package io.sentinel.datasource;

import org.jspecify.annotations.Nullable;

/**
 * What a field holds, and how that is read from a document.
 *
 * @param <V> the value in the rule
 */
interface Kind<V> {

    /** Null if the value is left out or has a fault, which is then among the findings. */
    @Nullable
    V read(Node node, String path, Findings findings);
}
