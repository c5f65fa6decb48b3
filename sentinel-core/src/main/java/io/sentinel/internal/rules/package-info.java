/** Which rules are in force: who loaded what, the tiers, and the index by resource. */
@NullMarked
package io.sentinel.internal.rules;

import org.jspecify.annotations.NullMarked;
