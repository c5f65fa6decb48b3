package io.sentinel.spring.client;

/** A response whose entry has not ended. */
interface OpenResponse {

    /** Ends the entry if the caller has not used the response since that time. */
    void endIfUnusedSince(long nanos);
}
