package io.sentinel.spring.client;

import io.sentinel.block.BlockException;
import io.sentinel.outbound.AttemptResult;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.concurrent.CancellationException;

/**
 * Tells what became of a request from the exception of an HTTP library. Their time-outs share no supertype, and none of
 * the libraries need be present, so those are known by their names.
 */
final class TransportErrors {

    private TransportErrors() {}

    static AttemptResult resultOf(Throwable error) {
        if (Thread.currentThread().isInterrupted()
                || OutgoingCall.isInterrupt(error)
                || BlockException.isBlockException(error)) {
            return AttemptResult.CANCELLED;
        }
        if (Causes.anyMatch(error, TransportErrors::isFailedConnect)) {
            return AttemptResult.NOT_SENT;
        }
        if (Causes.anyMatch(error, TransportErrors::isTimeout)) {
            return AttemptResult.TIMEOUT;
        }
        // Anything but I/O is the caller's own fault, such as a body that cannot be encoded.
        return Causes.anyMatch(error, TransportErrors::isBrokenConnection)
                ? AttemptResult.FAILURE
                : AttemptResult.CANCELLED;
    }

    private static boolean isFailedConnect(Throwable cause) {
        return cause instanceof ConnectException
                || cause instanceof NoRouteToHostException
                || cause instanceof UnknownHostException
                || cause instanceof UnresolvedAddressException
                || cause.getClass().getName().endsWith("ConnectTimeoutException")
                || (cause instanceof SocketTimeoutException
                        && "Connect timed out".equalsIgnoreCase(cause.getMessage()));
    }

    /** Spring ends a request of the JDK's client by cancelling its future. */
    private static boolean isTimeout(Throwable cause) {
        return cause.getClass().getName().endsWith("TimeoutException") || cause instanceof CancellationException;
    }

    private static boolean isBrokenConnection(Throwable cause) {
        String type = cause.getClass().getName();
        return (cause instanceof IOException && !type.startsWith("com.fasterxml."))
                || type.startsWith("reactor.netty.")
                || type.startsWith("io.netty.");
    }
}
