package io.sentinel.cloud.circuitbreaker;

import feign.FeignException;
import feign.Response;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.client.OutgoingCall;
import io.sentinel.spring.http.HttpFailureJudge;
import io.sentinel.spring.http.HttpOutcomes;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.HttpResult;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.factory.SpringCloudCircuitBreakerFilterFactory.CircuitBreakerStatusCodeException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClientResponseException;
import org.springframework.web.reactive.function.client.WebClientResponseException;

/**
 * Decides how a factory's calls count. Most of them are HTTP calls, so the judge of those is asked: a value has the
 * status 200, an HTTP client's exception the status that it carries, and any other exception 500.
 */
final class Verdicts {

    static final String FEIGN_TYPE = "feign.FeignException";
    static final String WEB_TYPE = "org.springframework.web.client.RestClientResponseException";
    static final String WEBFLUX_TYPE = "org.springframework.web.reactive.function.client.WebClientResponseException";
    static final String GATEWAY_TYPE = "org.springframework.cloud.gateway.filter.GatewayFilter";

    private static final String ADAPTER = "circuitbreaker";
    private static final boolean FEIGN = isPresent(FEIGN_TYPE);
    private static final boolean WEB = isPresent(WEB_TYPE);
    private static final boolean WEBFLUX = WEB && isPresent(WEBFLUX_TYPE);
    private static final boolean GATEWAY = WEB && isPresent(GATEWAY_TYPE);

    private final HttpOutcomes outcomes;

    Verdicts(HttpFailureJudge judge) {
        this.outcomes = new HttpOutcomes(judge);
    }

    Outcome onValue(String resource, @Nullable Object value) {
        return isRefusedResponse(value)
                ? Outcome.IGNORED
                : outcomes.verdictOn(new HttpResult(ADAPTER, resource, 200, null, value));
    }

    /** A call that asks for the whole response gets a refusal as a value, and not as an exception. */
    private static boolean isRefusedResponse(@Nullable Object value) {
        return (FEIGN
                        && value instanceof Response response
                        && response.headers().containsKey(HttpRefusals.HEADER))
                || (WEB && value instanceof ResponseEntity<?> entity && isRefusal(entity.getHeaders()));
    }

    Outcome onError(String resource, Throwable thrown) {
        Answer answer = answerIn(thrown);
        if (Outcome.of(thrown) == Outcome.IGNORED
                || OutgoingCall.isInterrupt(thrown)
                || (answer != null && answer.refused())) {
            return Outcome.IGNORED;
        }
        // An exception with a good status is a body that could not be read.
        int status = answer == null || answer.status() < 300 ? 500 : answer.status();
        return outcomes.verdictOn(new HttpResult(ADAPTER, resource, status, thrown, null));
    }

    private static @Nullable Answer answerIn(Throwable thrown) {
        if (GATEWAY && thrown instanceof CircuitBreakerStatusCodeException) {
            // The route lists this status as a failure, whichever it is.
            return null;
        }
        if (FEIGN && thrown instanceof FeignException feign) {
            return new Answer(feign.status(), feign.responseHeaders().containsKey(HttpRefusals.HEADER));
        }
        if (WEB && thrown instanceof RestClientResponseException rest) {
            return new Answer(rest.getStatusCode().value(), isRefusal(rest.getResponseHeaders()));
        }
        if (WEBFLUX && thrown instanceof WebClientResponseException reactive) {
            return new Answer(reactive.getStatusCode().value(), isRefusal(reactive.getHeaders()));
        }
        return null;
    }

    private static boolean isRefusal(@Nullable HttpHeaders headers) {
        return headers != null && headers.getFirst(HttpRefusals.HEADER) != null;
    }

    private record Answer(int status, boolean refused) {}

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, Verdicts.class.getClassLoader());
    }
}
