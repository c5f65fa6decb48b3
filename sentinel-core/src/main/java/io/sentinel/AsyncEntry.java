package io.sentinel;

/** An entry that is not its thread's current one, for work that outlives the method that starts it. */
public sealed interface AsyncEntry extends Entry permits CallEntry {

    /** The context to {@linkplain Context#open open} around this call's work, so that its calls nest under it. */
    Context getAsyncContext();
}
