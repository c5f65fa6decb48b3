package io.sentinel.spring.http;

import org.springframework.web.util.DisconnectedClientHelper;

/** For adapters: tells the errors that Spring takes for a client's leaving, and may therefore swallow. */
public final class LostConnections {

    private LostConnections() {}

    /** The connection can as well be a database's. Never throws, although an exception's own methods may. */
    public static boolean isOne(Throwable thrown) {
        try {
            return DisconnectedClientHelper.isClientDisconnectedException(thrown);
        } catch (Throwable unreadable) {
            return false;
        }
    }
}
