/** What a client adapter needs in order to make a call: an instance, a time-out, and whether to try again. */
@NullMarked
package io.sentinel.outbound;

import org.jspecify.annotations.NullMarked;
