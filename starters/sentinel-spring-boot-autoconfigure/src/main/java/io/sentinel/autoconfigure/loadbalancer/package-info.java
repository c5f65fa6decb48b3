/** Wires the hooks of Spring Cloud LoadBalancer. */
@NullMarked
package io.sentinel.autoconfigure.loadbalancer;

import org.jspecify.annotations.NullMarked;
