/**
 * A shop of ten services in virtual time, each replica with an engine of its own. The load is open-loop, every client
 * waits one second, and the same seed always gives the same result.
 */
@NullMarked
package io.sentinel.benchmarks.overload.graph;

import org.jspecify.annotations.NullMarked;
