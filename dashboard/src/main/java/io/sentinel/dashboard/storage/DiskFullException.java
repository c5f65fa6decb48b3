package io.sentinel.dashboard.storage;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** The embedded database is waiting for room on its disk. */
final class DiskFullException extends ResponseStatusException {

    private static final long serialVersionUID = 1;

    DiskFullException(String consequence) {
        super(
                HttpStatus.SERVICE_UNAVAILABLE,
                "The disk of the dashboard's database is full or failing; " + consequence);
    }

    /** Background work meets this several times a second, and the cause is logged already. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
