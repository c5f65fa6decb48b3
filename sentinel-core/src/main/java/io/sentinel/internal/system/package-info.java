/** System rules: thresholds on all inbound calls together, and on the machine that serves them. */
@NullMarked
package io.sentinel.internal.system;

import org.jspecify.annotations.NullMarked;
