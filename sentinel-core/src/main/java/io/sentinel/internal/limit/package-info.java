/** Flow, hot-parameter and gateway rules. All three compile to one {@link io.sentinel.internal.limit.LimitSpec}. */
@NullMarked
package io.sentinel.internal.limit;

import org.jspecify.annotations.NullMarked;
