/**
 * Keeps a failure in one service from spreading to those that call it. There are four parts.
 *
 * <ul>
 *   <li><b>Instances.</b> The {@code Balancer} draws two instances at random and prefers the better one. An {@code
 *       OutlierDetector} compares an instance with its peers over the same period, which works from two instances up.
 *   <li><b>Deadlines.</b> {@code Arrivals} gives each inbound request a {@code RequestState}, which every call made
 *       within it shares. {@code Deadlines} refuses what is late, and decides whose fault a time-out is.
 *   <li><b>Retries.</b> A {@code ManagedCall} decides what is safe, and its service's {@code RetryBudget} pays.
 *   <li><b>Back-pressure.</b> A {@code Throttle} follows what a backend sheds, in an order of requests that all services
 *       share through the {@code CallerHeader}.
 * </ul>
 *
 * <p>All that is known about one service is guarded by the lock of its {@code RemoteService}. Listeners are never
 * called under that lock.
 */
@NullMarked
package io.sentinel.internal.outbound;

import org.jspecify.annotations.NullMarked;
