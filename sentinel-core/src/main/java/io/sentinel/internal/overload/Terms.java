package io.sentinel.internal.overload;

/** What the calls of one endpoint must pass in one round. */
sealed interface Terms {

    /** Every call is admitted. */
    Terms FREE = new Free();

    record Free() implements Terms {}

    /** All but the trial calls are refused, because overdue calls hold so many of the server's threads. */
    record Hogging(int threads, int trialCalls, SheddingLog log) implements Terms {}

    /**
     * The endpoint has no baseline, and shares the cap of {@link ColdStart}.
     *
     * @param trialCalls how many calls are let in past the cap
     */
    record Capped(int trialCalls, SheddingLog log) implements Terms {}

    /**
     * The endpoint's bottleneck sheds.
     *
     * @param trialCalls how many calls count as fitting, because they may not share the bottleneck at all
     * @param hogging whether its queue holds so many of the server's threads that only small tenants may join it
     */
    record Limited(
            Bottleneck bottleneck, FairShare.Limits limits, FairShare.Costs costs, int trialCalls, boolean hogging)
            implements Terms {}
}
