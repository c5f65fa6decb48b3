/** Carries entrance, origin and priority along with a Kotlin coroutine. */
@NullMarked
package io.sentinel.spring.kotlin;

import org.jspecify.annotations.NullMarked;
