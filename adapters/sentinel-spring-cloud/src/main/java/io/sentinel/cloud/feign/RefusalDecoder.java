package io.sentinel.cloud.feign;

import feign.FeignException;
import feign.Response;
import feign.RetryableException;
import feign.codec.ErrorDecoder;
import io.sentinel.spring.http.HttpRefusals;

/**
 * Keeps a refusal by the called service from being retried. Feign turns any response with {@code Retry-After} into a
 * {@link RetryableException}, which hides the status from {@code catch} blocks and makes a retryer sleep and resend.
 */
record RefusalDecoder(ErrorDecoder decoder) implements ErrorDecoder {

    @Override
    public Exception decode(String methodKey, Response response) {
        Exception decoded = decoder.decode(methodKey, response);
        if (!(decoded instanceof RetryableException) || !response.headers().containsKey(HttpRefusals.HEADER)) {
            return decoded;
        }
        // The decoder may have read the body, which only its own exception then has.
        return decoded.getCause() instanceof FeignException cause && !(cause instanceof RetryableException)
                ? cause
                : FeignException.errorStatus(methodKey, response);
    }
}
