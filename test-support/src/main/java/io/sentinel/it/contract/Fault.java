package io.sentinel.it.contract;

/** Throwables that frameworks do not pass along their usual path for errors. */
public enum Fault {
    /** Reactor rethrows a {@code LinkageError} instead of signalling it, and {@code catch (Exception)} misses it. */
    MISSING_CLASS,
    STACK_OVERFLOW,
    /** An exception whose {@code getMessage()} throws, and so breaks any code that logs or describes it. */
    UNREADABLE_MESSAGE;

    public Throwable create() {
        return switch (this) {
            case MISSING_CLASS -> new NoClassDefFoundError("com/example/Missing");
            case STACK_OVERFLOW -> new StackOverflowError();
            case UNREADABLE_MESSAGE -> new Unreadable();
        };
    }

    public void raise() {
        Throwable thrown = create();
        if (thrown instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) thrown;
    }

    private static final class Unreadable extends RuntimeException {

        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new IllegalStateException("The message cannot be built");
        }
    }
}
