package io.sentinel.internal.outbound;

import io.sentinel.spi.Priority;
import org.jspecify.annotations.Nullable;

/**
 * What all the calls within one inbound request share: its deadline, whom it is for, and whether one of them gave up.
 * A method with a time-out has a narrower state of its own for each attempt. It is thread-safe.
 */
public final class RequestState {

    /** The deadline of a request that has none. */
    public static final long NO_DEADLINE = Long.MAX_VALUE;

    /** Ranks are from 0 up to this. */
    static final int RANKS = 1 << 16;

    /** The rank of a request when back-pressure is off. */
    static final int NO_RANK = -1;

    private final @Nullable RequestState outer;
    private final RequestState request;
    private final long deadline;
    private final @Nullable String tenant;
    private final boolean fromUpstream;
    private final int rank;
    private final boolean outsideDeadline;
    private volatile boolean ended;
    private volatile boolean gaveUp;

    // Each of these only saves work, so a thread may miss another's write.
    private @Nullable Signed signed;
    private @Nullable RemoteService servedBy;

    RequestState(long deadline) {
        this(deadline, null, false, NO_RANK, false);
    }

    /** {@code tenant} is a hash, because the name may be an API key. */
    RequestState(long deadline, @Nullable String tenant, boolean fromUpstream, int rank, boolean outsideDeadline) {
        this.fromUpstream = fromUpstream;
        this.outer = null;
        this.request = this;
        this.deadline = deadline;
        this.tenant = tenant;
        this.rank = rank;
        this.outsideDeadline = outsideDeadline;
    }

    private RequestState(RequestState outer, long deadline) {
        this.outer = outer;
        this.request = outer.request;
        this.deadline = deadline;
        this.tenant = outer.tenant;
        this.fromUpstream = outer.fromUpstream;
        this.rank = outer.rank;
        this.outsideDeadline = false;
    }

    /** A part of {@code outer}, or of no request, that must be done by {@code deadline}. */
    static RequestState narrowed(@Nullable RequestState outer, long deadline) {
        return new RequestState(outer == null ? new RequestState(NO_DEADLINE) : outer, deadline);
    }

    /** By the engine's clock. It lapses with the request, so that work which goes on in the background is not refused. */
    public long deadline() {
        long own = ended ? NO_DEADLINE : deadline;
        return outer == null ? own : Math.min(own, outer.deadline());
    }

    /** The deadline that the request arrived with, whether or not it has ended. */
    long requestDeadline() {
        return request.deadline;
    }

    /** Whether an outside client chose the deadline, and no setting or rule of ours has bounded it. */
    boolean hasOutsideDeadline() {
        return outsideDeadline;
    }

    public @Nullable String upstreamTenant() {
        return fromUpstream ? tenant : null;
    }

    @Nullable
    String tenant() {
        return tenant;
    }

    public int rank() {
        return rank;
    }

    /** The inbound entry has ended. */
    void endRequest() {
        request.ended = true;
    }

    void end() {
        ended = true;
    }

    void giveUp() {
        request.gaveUp = true;
    }

    boolean hasGivenUp() {
        return request.gaveUp;
    }

    /** Whether the service has already done work for this request, which refusing its next call would waste. */
    boolean wasServedBy(RemoteService service) {
        return service.equals(request.servedBy);
    }

    void servedBy(RemoteService service) {
        request.servedBy = service;
    }

    /** The caller header with these claims, if it has been made or received. */
    @Nullable
    String header(Priority priority, boolean outside) {
        Signed known = request.signed;
        return known != null && known.priority() == priority && known.outside() == outside && !request.ended
                ? known.header()
                : null;
    }

    void keepHeader(Priority priority, boolean outside, String header) {
        request.signed = new Signed(priority, outside, header);
    }

    private record Signed(Priority priority, boolean outside, String header) {}
}
