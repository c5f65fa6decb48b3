package io.sentinel.spring.client;

import org.jspecify.annotations.Nullable;

/**
 * Carries a request's name from its observation, which alone is told the URI template, to the guard that sends it. Both
 * run on the caller's thread. Tags form a stack, since a request's body may be written with the help of another call.
 */
final class RequestTag {

    private static final ThreadLocal<@Nullable RequestTag> UNSENT = new ThreadLocal<>();

    private final @Nullable RequestTag outer = UNSENT.get();
    private final @Nullable OutgoingCall call;

    private RequestTag(@Nullable OutgoingCall call) {
        this.call = call;
    }

    /** With null the request is sent unguarded. */
    static RequestTag attach(@Nullable OutgoingCall call) {
        RequestTag tag = new RequestTag(call);
        UNSENT.set(tag);
        return tag;
    }

    /** The call that this thread is about to send. Null if it is to be unguarded, or a guard further out has taken it. */
    static @Nullable OutgoingCall take() {
        RequestTag tag = UNSENT.get();
        if (tag == null) {
            return null;
        }
        tag.detach();
        return tag.call;
    }

    /** Does nothing if the tag has been taken. */
    void detach() {
        if (equals(UNSENT.get())) {
            UNSENT.set(outer);
        }
    }
}
