/** Limits that instances share through a permit store, and what each instance does while the store is silent. */
@NullMarked
package io.sentinel.internal.cluster;

import org.jspecify.annotations.NullMarked;
