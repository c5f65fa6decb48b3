/** Skips the scheduled runs that are refused. */
@NullMarked
package io.sentinel.spring.scheduling;

import org.jspecify.annotations.NullMarked;
