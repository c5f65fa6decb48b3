package io.sentinel.spring.client;

import java.util.function.Predicate;

/** Searches the causes of an application's exception, which may form a ring or throw when they are asked for. */
final class Causes {

    private static final int MAX_DEPTH = 32;

    private Causes() {}

    /** Whether {@code thrown} or one of its causes matches. Never throws. */
    static boolean anyMatch(Throwable thrown, Predicate<Throwable> test) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++) {
            if (test.test(cause)) {
                return true;
            }
            try {
                cause = cause.getCause();
            } catch (Throwable unknown) {
                return false;
            }
        }
        return false;
    }
}
