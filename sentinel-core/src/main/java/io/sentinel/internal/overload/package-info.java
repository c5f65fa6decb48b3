/**
 * Finds a concurrency limit by experiment.
 *
 * <p><b>The idea.</b> A call's <i>baseline</i> is what calls of its endpoint take when nothing is in their way. The
 * baselines of the calls that end, per unit of time, are the <i>useful concurrency</i> U: by Little's law, how many
 * calls would be in flight if none waited. Sixteen workers that finish 400 calls of 40 ms a second have U = 16,
 * whether 20 calls are in flight or 2,000, and whether the rest stand in a queue or share the cores. A limit somewhat
 * above U therefore keeps the service busy and the wait short. Below the capacity U equals the limit, which so grows
 * until U stops following.
 *
 * <p>A baseline is a mean. The minimum would make every spread of service times look like a queue, and a limit built
 * on it shrinks for ever.
 *
 * <p><b>The parts.</b> Time is cut into {@link io.sentinel.internal.overload.Round}s. A call adds to two striped
 * counters of its {@link io.sentinel.internal.overload.Cohort}, and does nothing else. The first call after a round
 * has the {@link io.sentinel.internal.overload.Ledger} read the cohorts, and the {@link
 * io.sentinel.internal.overload.Governor} set the terms of the next round; other calls do not wait for that. Only while
 * there is a limit do calls meet at the one counter of the {@link io.sentinel.internal.overload.Gate}. An endpoint that
 * is too new to be told from a stream stays outside it, among the {@link io.sentinel.internal.overload.Newcomers}.
 *
 * <p><b>Invariants.</b>
 *
 * <ol>
 *   <li>Nothing is refused while calls end at about their baselines, however many are in flight.
 *   <li>Past its first four calls, a baseline rises only from calls that were admitted with less than U in flight,
 *       so a queue cannot teach the limit that waiting is normal.
 *   <li>Every limit is at least 1 and every place is given up at a horizon, so something is always admitted.
 *   <li>The gate's count is set anew from the cohorts each round, so no race or leak outlasts one.
 *   <li>A limit that has stopped refusing is lifted.
 * </ol>
 */
@NullMarked
package io.sentinel.internal.overload;

import org.jspecify.annotations.NullMarked;
