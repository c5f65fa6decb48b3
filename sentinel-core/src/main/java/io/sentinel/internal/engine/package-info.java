/**
 * What every feature builds on: the table of resources, each resource's chain of guards, joining their permits, and
 * carrying a rule's state over a reload. It knows no feature; see {@link io.sentinel.internal.engine.Feature}.
 */
@NullMarked
package io.sentinel.internal.engine;

import org.jspecify.annotations.NullMarked;
