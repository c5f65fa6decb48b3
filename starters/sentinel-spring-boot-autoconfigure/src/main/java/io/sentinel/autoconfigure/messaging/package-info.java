/** Wires the guards of message consumers and scheduled runs. */
@NullMarked
package io.sentinel.autoconfigure.messaging;

import org.jspecify.annotations.NullMarked;
