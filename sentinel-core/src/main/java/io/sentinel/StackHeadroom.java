package io.sentinel;

/**
 * Makes runaway recursion through guarded calls overflow the stack before a call has taken any permit, and not halfway
 * through taking or returning one. Only deeply nested calls pay for this, with about a microsecond.
 */
final class StackHeadroom {
    /** Real requests nest a handful of entries. */
    static final int DEEP = 16;

    /** Several times the frames that admitting or ending a call needs. */
    private static final int FRAMES = 512;

    private StackHeadroom() {}

    /** Throws a {@link StackOverflowError} if the stack is nearly full. */
    static void check() {
        descend(FRAMES);
    }

    private static void descend(int frames) {
        if (frames > 0) {
            descend(frames - 1);
        }
    }
}
