/** Wires what quotas need from the application: its resolvers, its users, Spring AI and Actuator. */
@NullMarked
package io.sentinel.autoconfigure.quota;

import org.jspecify.annotations.NullMarked;
