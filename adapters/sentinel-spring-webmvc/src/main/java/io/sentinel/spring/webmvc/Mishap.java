package io.sentinel.spring.webmvc;

import io.sentinel.spring.http.LostConnections;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.web.ErrorResponse;

/** An exception in a request, and what it means for the status that the request is judged by. */
record Mishap(Throwable error, Effect effect) {

    enum Effect {
        /** An exception handler may answer it, with a status that tells the truth. */
        ANSWERABLE,
        /** The response may say 200 although it is cut short or empty. */
        HIDDEN,
        /** The container will answer 500, if it still can. */
        UNHANDLED,
        CLIENT_GONE
    }

    /** What Spring, Tomcat and Jetty throw when the connection to the client is lost. */
    private static final Set<String> LOST_CLIENT =
            Set.of("AsyncRequestNotUsableException", "ClientAbortException", "EofException");

    private static final int CAUSES_SEARCHED = 10;

    /** An exception on its way to the application's handlers. The time-out of a stream is its usual end. */
    static Mishap thrown(Throwable error, boolean committed) {
        // Spring takes any broken pipe for the client's and swallows it, although it may be a database's.
        boolean hidden = (committed && !(error instanceof ErrorResponse)) || LostConnections.isOne(error);
        return of(error, hidden ? Effect.HIDDEN : Effect.ANSWERABLE);
    }

    static Mishap unhandled(Throwable error) {
        return of(error, Effect.UNHANDLED);
    }

    /** What the container reports during async work. The only I/O that it does is with the client. */
    static Mishap ofContainer(Throwable error) {
        return of(error, error instanceof IOException ? Effect.CLIENT_GONE : Effect.HIDDEN);
    }

    private static Mishap of(Throwable error, Effect otherwise) {
        Throwable own = error;
        // The dispatcher wraps what a handler throws in plain instances; subclasses mean something themselves.
        while (own.getClass() == ServletException.class && own.getCause() != null) {
            own = own.getCause();
        }
        return new Mishap(own, isLostClient(own) ? Effect.CLIENT_GONE : otherwise);
    }

    private static boolean isLostClient(Throwable error) {
        return LostConnections.isOne(error)
                && Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                        .limit(CAUSES_SEARCHED)
                        .anyMatch(cause -> LOST_CLIENT.contains(cause.getClass().getSimpleName()));
    }

    int statusFor(int sent) {
        return effect == Effect.UNHANDLED || (effect == Effect.HIDDEN && sent < 400) ? 500 : sent;
    }
}
