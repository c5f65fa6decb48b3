package io.sentinel.envoy;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.DescriptorStatus;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.spi.Allowance;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Charges hits to a limit, without blocking.
 *
 * <p>A cost that is known only after the response comes as two requests: a check with no hits before the work, and a
 * charge after it, whose answer Envoy ignores. So a charge that does not fit is over the limit and yet is recorded
 * whole, if anything was left. With a limit of 1,000, three charges of 400 leave 1,200 spent, and the next check fails.
 */
final class Charges {

    private final Sentinel engine;

    Charges(Sentinel engine) {
        this.engine = engine;
    }

    CompletableFuture<DescriptorStatus> charge(Descriptors.Found found, int hits) {
        // A shadow limit admits what does not fit, so it would never get the second request.
        EntryRequest first = found.limit().shadow() ? request(found, hits).mayOverdraw() : request(found, hits);
        return ask(first, found.limit(), hits).thenCompose(status -> {
            if (status.getCode() == Code.OK || hits <= 1) {
                return CompletableFuture.completedFuture(status);
            }
            return ask(request(found, hits).mayOverdraw(), found.limit(), hits)
                    .thenApply(recorded ->
                            recorded.toBuilder().setCode(Code.OVER_LIMIT).build());
        });
    }

    private static EntryRequest request(Descriptors.Found found, int hits) {
        Limit limit = found.limit();
        return EntryRequest.of(limit.resource())
                .count(hits)
                .context(Context.of("envoy", limit.perValue() ? found.values() : ""));
    }

    private CompletableFuture<DescriptorStatus> ask(EntryRequest request, Limit limit, int hits) {
        return engine.admit(request).handle((entry, refused) -> {
            if (entry == null) {
                return status(
                        Code.OVER_LIMIT,
                        limit,
                        new Allowance(
                                0, ((BlockException) refused).getRetryAfter().orElse(limit.interval())));
            }
            try (entry) {
                Optional<Allowance> left = entry.allowance();
                // The charge after such a check would find nothing left, and go unrecorded.
                boolean spent = hits == 0
                        && !limit.shadow()
                        && left.filter(known -> known.remaining() == 0).isPresent();
                return status(
                        spent ? Code.OVER_LIMIT : Code.OK, limit, left.orElse(new Allowance(0, limit.interval())));
            }
        });
    }

    /** Envoy shows the reset in whole seconds and drops the fraction, so it is rounded up here. */
    private static DescriptorStatus status(Code code, Limit limit, Allowance left) {
        return DescriptorStatus.newBuilder()
                .setCode(code)
                .setCurrentLimit(RateLimitResponse.RateLimit.newBuilder()
                        .setName(limit.name())
                        .setUnit(limit.unit())
                        .setRequestsPerUnit((int) (long) limit.count()))
                .setLimitRemaining((int) left.remaining())
                .setDurationUntilReset(com.google.protobuf.Duration.newBuilder()
                        .setSeconds(left.nextReturn().plusNanos(999_999_999).toSeconds()))
                .build();
    }
}
