/** Real servers on loopback, and a network that can be cut, for tests. */
@NullMarked
package io.sentinel.it.servers;

import org.jspecify.annotations.NullMarked;
