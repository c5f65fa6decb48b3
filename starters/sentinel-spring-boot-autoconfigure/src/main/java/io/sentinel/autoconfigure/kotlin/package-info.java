/** Wires what Kotlin's coroutines need beyond the annotation. */
@NullMarked
package io.sentinel.autoconfigure.kotlin;

import org.jspecify.annotations.NullMarked;
