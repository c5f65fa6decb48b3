/**
 * Quota rules. Each window of a quota is a sliding window for each key, in the same key memory and permit store as the
 * other limits. This package adds who the caller is, which plan it is on, and the cost that is settled afterwards.
 */
@NullMarked
package io.sentinel.internal.quota;

import org.jspecify.annotations.NullMarked;
