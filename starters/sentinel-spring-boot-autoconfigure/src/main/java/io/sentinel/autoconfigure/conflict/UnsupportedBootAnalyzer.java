package io.sentinel.autoconfigure.conflict;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Says which Spring Boot is needed, in place of a stack trace. */
final class UnsupportedBootAnalyzer extends AbstractFailureAnalyzer<UnsupportedBootException> {

    private static final String ACTION = "Upgrade Spring Boot. Until then, io.sentinel:sentinel-core works without the"
            + " starter, and guards the calls that you wrap in SphU.entry.";

    @Override
    protected FailureAnalysis analyze(Throwable failure, UnsupportedBootException cause) {
        return new FailureAnalysis(cause.getMessage(), ACTION, cause);
    }
}
