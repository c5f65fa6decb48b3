/**
 * Finds a concurrency limit for each bottleneck of a service, and shares it fairly.
 *
 * <h2>The method</h2>
 *
 * <p><b>How many.</b> A call's <i>baseline</i> is the mean time of its endpoint's calls when they meet no queue. The
 * baselines of the calls that end, per unit of time, are the <i>useful concurrency</i> U: by Little's law, how many calls
 * would be in flight if none waited. Sixteen workers that finish 400 calls of 40 ms a second have U = 16, whether 20
 * calls are in flight or 2,000, and whether the rest stand in a queue or share the cores. A limit somewhat above U keeps
 * the workers busy and the wait short. Below the capacity U equals the limit, which so grows until U stops following.
 * BBR [1] limits a connection's data in flight in the same way, from its delivery rate and its round-trip time. As there,
 * a {@code Probe} empties the queue now and then to measure the baselines again.
 *
 * <p><b>When.</b> There is no limit until the {@code OverloadDetector} finds a surge, or a {@code Pile} of calls that
 * keeps growing. Many calls in flight are no evidence by themselves: a pile without the marks of a queue only renews the
 * baselines, and a doubtful one is tested by a probe. {@code Shedding} starts the limit at the length of the queue.
 * Refusals lower it and idle workers raise it, so a false alarm costs few calls, and it is lifted once it refuses none.
 * Before an endpoint has a baseline, {@code ColdStart} watches whether its calls wait for the CPU, or even the quickest
 * get slower. {@code ServerBacklog} adds the requests that wait in front of the engine, and {@code ThreadReserve} keeps
 * the server's last threads from calls that hang.
 *
 * <p><b>Which calls.</b> The {@code StreamDetector} keeps streams and long polls out of all this.
 *
 * <p><b>Where.</b> All endpoints start at one {@code Bottleneck}. One whose calls show none of the wait there ({@code
 * SharingEvidence}) moves to another of the {@code Bottlenecks}, with a limit of its own. Until its calls
 * show the wait, it is on trial and keeps its usual traffic. All are put together again when no queue is left, or when a
 * probe at one meets the queue of the other.
 *
 * <p><b>Who.</b> {@code FairShare} orders the calls by priority, and then by their tenant's demand, and lets in those that
 * fit. As in DAGOR [2], each service decides for itself, and all rank a request's user alike.
 *
 * <h2>Terms</h2>
 *
 * <p>The <i>spread</i> of some times is their squared coefficient of variation. Their <i>variability</i> is one more than
 * that, and the length of a chance queue is proportional to it. A <i>span</i> is the baseline of the calls that do most
 * of the work, and the unit in which a bottleneck waits. The <i>horizon</i> is the age at which a call gives up its place.
 *
 * <h2>The cost of a call</h2>
 *
 * <p>Time is cut into rounds of 5 to 100 ms. A call adds to two striped counters of its {@code Cohort}, and does nothing
 * else. The first call after a round has the {@code LimitController} read the cohorts and set the {@code Terms} of the next;
 * other calls do not wait for that. Only while a bottleneck sheds do its calls meet at one {@code Gate} and look up
 * their tenant.
 *
 * <h2>Invariants</h2>
 *
 * <ol>
 *   <li>Nothing is refused while calls end at about their baselines, however many are in flight.
 *   <li>Once an endpoint has settled, its baseline rises only from calls that met next to no queue, or as a guess that
 *       the next overload begins by probing. So a queue cannot teach the limit that waiting is normal.
 *   <li>Every limit is at least 1 and every place is given up at a horizon, so something is always admitted.
 *   <li>A gate's count is set anew from the cohorts in each round, so no race or leak outlasts one.
 *   <li>A limit that has stopped refusing is lifted.
 * </ol>
 *
 * <h2>Sources</h2>
 *
 * <p>The ideas come from these. The constants do not: each says why it has its value, and those "from simulation" were
 * chosen with {@code benchmarks/overload}, on other seeds than it reports.
 *
 * <ol>
 *   <li>Cardwell, Swett and Beshay, "BBR Congestion Control", Internet-Draft draft-ietf-ccwg-bbr-01, 2024.
 *   <li>Zhou and others, "Overload Control for Scaling WeChat Microservices", SoCC 2018, arXiv:1806.04075.
 * </ol>
 */
@NullMarked
package io.sentinel.internal.overload;

import org.jspecify.annotations.NullMarked;
