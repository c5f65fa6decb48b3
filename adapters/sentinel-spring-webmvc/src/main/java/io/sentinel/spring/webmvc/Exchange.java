package io.sentinel.spring.webmvc;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.Entry;
import io.sentinel.Outbound;
import io.sentinel.Scope;
import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpResult;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * One request, through all of its dispatches. The thread's scope lasts for a dispatch; the entry lasts until a dispatch
 * returns with no async work pending, or the async work completes.
 *
 * <p>The container runs dispatches one after another. Only the fields that async events touch are volatile.
 */
final class Exchange implements AsyncListener {

    private static final String ATTRIBUTE = Exchange.class.getName();
    private static final String ADAPTER = "webmvc";

    private final HttpServletResponse response;
    private @Nullable Dispatch dispatch;
    private boolean charged;
    private boolean reachedHandlerUnencoded;
    private volatile boolean listening;
    private volatile boolean writing;
    private @Nullable Context context;
    private @Nullable Outbound outbound;
    private volatile @Nullable Held held;
    private volatile @Nullable Mishap mishap;
    private @Nullable Object body;

    private Exchange(HttpServletResponse response) {
        this.response = response;
    }

    static @Nullable Exchange find(ServletRequest request) {
        return (Exchange) request.getAttribute(ATTRIBUTE);
    }

    /** Begins a dispatch that {@code owner} must {@link #leave}. Inside another dispatch it only finds the exchange. */
    static Exchange enter(Object owner, HttpServletRequest request, HttpServletResponse response) {
        Exchange exchange = find(request);
        if (exchange == null) {
            exchange = new Exchange(response);
            request.setAttribute(ATTRIBUTE, exchange);
        }
        if (exchange.dispatch == null) {
            exchange.dispatch = new Dispatch(owner, exchange.context == null ? Scope.save() : exchange.context.open());
        }
        return exchange;
    }

    /** Ends the dispatch if {@code owner} began it. {@code unhandled} is what it throws to the container. */
    void leave(Object owner, HttpServletRequest request, @Nullable Throwable unhandled) {
        Dispatch current = dispatch;
        if (current == null || current.owner() != owner) {
            return;
        }
        dispatch = null;
        try (Scope unused = current.scope()) {
            if (unhandled != null) {
                note(Mishap.unhandled(unhandled));
                advise();
            } else if (outbound != null && !request.isAsyncStarted()) {
                adviseIfFailed(response.getStatus());
            }
            Held call = held;
            if (call != null && (unhandled != null || isClientGone() || !followAsyncWork(request, call))) {
                end();
            }
        }
    }

    /** Leaves the end to the request's async work, and says whether there is any. */
    private boolean followAsyncWork(HttpServletRequest request, Held call) {
        if (!request.isAsyncStarted()) {
            return false;
        }
        try {
            AsyncContext async = request.getAsyncContext();
            if (!listening) {
                listening = true;
                async.addListener(this);
            }
            call.pending().add(this, async);
            if (held == null) {
                // Another thread has just ended it.
                call.pending().remove(this);
            }
            return true;
        } catch (IllegalStateException alreadyOver) {
            return false;
        }
    }

    /** Notes that the filters have run, so that any later {@code Content-Encoding} is the handler's own. */
    void reachHandler() {
        reachedHandlerUnencoded |= !response.containsHeader(HttpHeaders.CONTENT_ENCODING);
    }

    boolean mayBeEncodedByAFilter() {
        return !reachedHandlerUnencoded;
    }

    /** Whether the engine has been asked, whatever it said. */
    boolean isCharged() {
        return charged;
    }

    void charge() {
        charged = true;
    }

    /** Takes over the entry, and makes it the current one for the rest of this dispatch and for those to come. */
    void hold(AsyncEntry entry, String resource, HttpOutcomes outcomes, PendingRequests pending) {
        held = new Held(entry, resource, outcomes, pending);
        context = entry.getAsyncContext();
        // The scope of the dispatch undoes this.
        context.open();
    }

    /** From now on, a failed response tells the caller if a call within the request has given up. */
    void adviseThrough(Outbound outbound) {
        this.outbound = outbound.settings().anyEnabled() ? outbound : null;
    }

    void adviseIfFailed(int status) {
        if (AttemptResult.ofStatus(status) != AttemptResult.SUCCESS) {
            advise();
        }
    }

    /** A servlet has no hook for a response's commit, so each step that can come just before that of a failure calls this. */
    void advise() {
        if (outbound != null && context != null && !response.isCommitted()) {
            outbound.reply(context, response::setHeader);
        }
    }

    /** The latest mishap counts, except that what follows a client's leaving is only its effect. */
    void note(Mishap next) {
        if (!isClientGone()) {
            mishap = next;
        }
    }

    private boolean isClientGone() {
        Mishap last = mishap;
        // Undertow dispatches the error of a write before the thread that writes gets it.
        return last != null
                && (last.effect() == Mishap.Effect.CLIENT_GONE || (writing && last.error() instanceof IOException));
    }

    /** Whether a write to the client has begun and has not succeeded. */
    void noteWriting(boolean writing) {
        this.writing = writing;
    }

    void noteBody(@Nullable Object body) {
        this.body = body;
        adviseIfFailed(response.getStatus());
    }

    /** A write to the client has failed, on any thread. */
    void lose(IOException failure) {
        note(Mishap.ofContainer(failure));
        abandon();
    }

    /** Ends the entry with no verdict, and without touching the response, which may be another request's by now. */
    void abandon() {
        Held call = release();
        if (call != null) {
            call.entry().end(Outcome.IGNORED);
        }
    }

    private @Nullable Held release() {
        Held call = held;
        held = null;
        if (call != null && listening) {
            call.pending().remove(this);
        }
        return call;
    }

    private void end() {
        if (isClientGone()) {
            abandon();
            return;
        }
        Held call = release();
        if (call == null) {
            return;
        }
        Mishap last = mishap;
        int status = response.getStatus();
        call.outcomes()
                .end(
                        call.entry(),
                        last == null
                                ? new HttpResult(ADAPTER, call.resource(), status, null, body)
                                : new HttpResult(ADAPTER, call.resource(), last.statusFor(status), last.error(), body));
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        // The container forgets its listeners whenever async work starts again.
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        // The status that the application then answers with decides.
    }

    @Override
    public void onError(AsyncEvent event) {
        if (event.getThrowable() != null) {
            note(Mishap.ofContainer(event.getThrowable()));
        }
        // With the connection lost, the container may neither dispatch again nor report completion.
        if (isClientGone()) {
            abandon();
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        end();
    }

    private record Dispatch(Object owner, Scope scope) {}

    private record Held(Entry entry, String resource, HttpOutcomes outcomes, PendingRequests pending) {}
}
