/** Autopilot for Spring Cloud LoadBalancer: the choice of an instance, and what each attempt on it came to. */
@NullMarked
package io.sentinel.cloud.loadbalancer;

import org.jspecify.annotations.NullMarked;
