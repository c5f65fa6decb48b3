/**
 * Circuit breakers: a state machine with a class for each state, and apart from it the window that counts outcomes.
 * Nothing here needs a thread. Time is noticed when a call arrives or ends.
 */
@NullMarked
package io.sentinel.internal.breaker;

import org.jspecify.annotations.NullMarked;
