/**
 * Statistics. A call is counted in exactly one {@link io.sentinel.internal.stat.CallerStats}, and every total is a sum
 * over those that is taken when it is read. No rule reads statistics, so bounding them cannot weaken a rule.
 */
@NullMarked
package io.sentinel.internal.stat;

import org.jspecify.annotations.NullMarked;
