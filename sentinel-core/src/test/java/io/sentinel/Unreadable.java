package io.sentinel;

/** An exception that throws when it is looked at. */
@SuppressWarnings("OverrideThrowableToString")
public final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    @Override
    public String getMessage() {
        throw new IllegalStateException("No message");
    }

    @Override
    public synchronized Throwable getCause() {
        throw new IllegalStateException("No cause");
    }
}
