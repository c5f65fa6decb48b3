package io.sentinel.spring.http;

import io.sentinel.Entry;
import io.sentinel.block.BlockException;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spi.Outcome;
import java.util.Objects;

/** Ends the entries of HTTP calls with the verdict of a {@link HttpFailureJudge}. */
public final class HttpOutcomes {

    private final HttpFailureJudge judge;
    private final CallbackFaults faults = new CallbackFaults(HttpFailureJudge.class, "The status decides");

    public HttpOutcomes(HttpFailureJudge judge) {
        this.judge = judge;
    }

    /** Never throws, and always ends the entry. A call that was cancelled has no result: end it as ignored instead. */
    public void end(Entry entry, HttpResult result) {
        Outcome outcome = Outcome.IGNORED;
        try {
            outcome = verdictOn(result);
            if (outcome == Outcome.FAILURE && result.error() != null) {
                entry.setError(result.error());
            }
        } finally {
            entry.end(outcome);
        }
    }

    /** The judge's verdict, or the status's if the judge fails. A refusal further down is ignored. Never throws. */
    public Outcome verdictOn(HttpResult result) {
        if (BlockException.isBlockException(result.error())) {
            return Outcome.IGNORED;
        }
        try {
            return Objects.requireNonNull(judge.judge(result), "The judge returned null");
        } catch (Throwable fault) {
            faults.report(fault);
            return HttpFailureJudge.byStatus().judge(result);
        }
    }
}
