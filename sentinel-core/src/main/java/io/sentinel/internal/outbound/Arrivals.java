package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.MILLISECOND;

import io.sentinel.internal.FaultLog;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.rule.GatewayParamFlowItem.Part;
import io.sentinel.spi.Call;
import io.sentinel.spi.Priority;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an inbound request brings along, and decides how much of it to believe. Anyone may ask for less: a shorter
 * deadline, or the lowest priority. Only a caller that has signed with our secret is given more. It is thread-safe.
 */
public final class Arrivals {

    /** The time-out of a request whose protocol carries none. */
    public static final long NO_TIMEOUT = Long.MAX_VALUE;

    /** Nine digits are 11 days. A longer wait is as good as none, and this many cannot overflow. */
    private static final int MOST_DIGITS = 9;

    private static final long LONGEST_NANOS = 1_000_000_000L * MILLISECOND;

    private final OutboundSettings settings;
    private final CallRules rules;
    private final CallerHeader callerHeader;
    private final Ranks ranks;
    private final Function<Call, @Nullable String> tenants;
    private final Function<Call, @Nullable String> users;
    private final LongSupplier serverWaitNanos;
    private final FaultLog faults;
    private final long ownNanos;

    Arrivals(
            OutboundEngine engine,
            Function<Call, @Nullable String> tenants,
            Function<Call, @Nullable String> users,
            LongSupplier serverWaitNanos,
            FaultLog faults) {
        this.settings = engine.settings;
        this.rules = engine.rules;
        this.callerHeader = engine.callerHeader;
        this.ranks = engine.ranks;
        this.tenants = tenants;
        this.users = users;
        this.serverWaitNanos = serverWaitNanos;
        this.faults = faults;
        this.ownNanos = settings.deadlines()
                ? settings.deadline().map(Duration::toNanos).orElse(NO_TIMEOUT)
                : NO_TIMEOUT;
    }

    /** Whether {@link #read} could have anything to say. */
    public boolean isActive() {
        return settings.anyEnabled() || !rules.isEmpty();
    }

    /**
     * The state of a request that has just arrived, or null if it needs none.
     *
     * @param innerResource the method within an RPC interface, whose rule comes before that of the interface
     * @param protocolTimeoutNanos what the protocol itself says the caller will wait, or {@link #NO_TIMEOUT}
     * @param awaited false for work that nobody waits for, such as a message, which gets no deadline by default
     * @param priority is given the priority that the caller passed on, if it is believed
     */
    public @Nullable RequestState read(
            Call call,
            @Nullable String innerResource,
            long protocolTimeoutNanos,
            boolean awaited,
            Consumer<Priority> priority) {
        long now = call.nanos();
        String header = settings.anyEnabled() ? call.request().read(Part.HEADER, Headers.CALLER) : null;
        CallerHeader.Claims claims = header == null ? null : callerHeader.verify(header, now);
        long sent = settings.deadlines()
                ? Math.min(protocolTimeoutNanos, parse(call.request().read(Part.HEADER, Headers.TIMEOUT)))
                : NO_TIMEOUT;
        boolean believed = sent != NO_TIMEOUT && claims != null && !claims.outsideDeadline();
        long bound = ruleTimeoutNanos(call, innerResource);
        if (bound == 0) {
            bound = awaited && !believed ? ownNanos : NO_TIMEOUT;
        }
        long timeout = Math.min(sent, bound);
        // Our signature must not vouch for a deadline that nobody of ours has checked.
        boolean outside = sent != NO_TIMEOUT && !believed && bound == NO_TIMEOUT;
        long deadline = timeout >= LONGEST_NANOS
                ? RequestState.NO_DEADLINE
                : now + timeout - (awaited ? serverWaitNanos.getAsLong() : 0);
        if (!settings.backPressure()) {
            return deadline == RequestState.NO_DEADLINE && !settings.anyEnabled() ? null : new RequestState(deadline);
        }
        if (header != null && claims != null) {
            priority.accept(claims.priority());
            RequestState state = new RequestState(deadline, claims.tenant(), true, claims.rank(), outside);
            state.keepHeader(claims.priority(), claims.outsideDeadline(), header);
            return state;
        }
        if (header != null && CallerHeader.asksFor(header, Priority.SHEDDABLE)) {
            priority.accept(Priority.SHEDDABLE);
        } else if (header != null) {
            faults.warnOnce("A request passed on its priority or tenant without a valid signature, so they are ignored."
                    + " If it came from one of your services, give all of them the same autopilot secret.");
        }
        String tenant = CallerHeader.hash(ask(tenants, call));
        return new RequestState(deadline, tenant, false, ranks.of(ask(users, call), now), outside);
    }

    /** Zero if no rule gives one. */
    private long ruleTimeoutNanos(Call call, @Nullable String innerResource) {
        long inner = innerResource == null ? 0 : rules.of(innerResource).timeoutNanos();
        return inner > 0 ? inner : rules.of(call.resource()).timeoutNanos();
    }

    /** A value that is not a number is no value: it is the client's text, and no reason to fail its request. */
    private static long parse(@Nullable String millis) {
        if (millis == null || millis.isEmpty() || millis.length() > MOST_DIGITS) {
            return NO_TIMEOUT;
        }
        for (int i = 0; i < millis.length(); i++) {
            if (millis.charAt(i) < '0' || millis.charAt(i) > '9') {
                return NO_TIMEOUT;
            }
        }
        return Long.parseLong(millis) * MILLISECOND;
    }

    private @Nullable String ask(Function<Call, @Nullable String> resolver, Call call) {
        try {
            return resolver.apply(call);
        } catch (Throwable fault) {
            faults.report(resolver, fault);
            return null;
        }
    }
}
