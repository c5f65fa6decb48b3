package io.sentinel.envoy;

import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitRequest;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.DescriptorStatus;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Answers {@code ShouldRateLimit} without blocking. Each descriptor is charged on its own, whatever the others get. */
final class RateLimitService extends RateLimitServiceGrpc.RateLimitServiceImplBase {

    private static final System.Logger ACCESS_LOG = System.getLogger("io.sentinel.envoy.access");
    private static final String VERSION_2 = "envoy.service.ratelimit.v2.RateLimitService";
    private static final int MAX_DESCRIPTORS = 256;
    private static final CompletableFuture<DescriptorStatus> UNMATCHED = CompletableFuture.completedFuture(
            DescriptorStatus.newBuilder().setCode(Code.OK).build());

    /** The remainder is unsigned, so -1 is the largest. */
    private static final CompletableFuture<DescriptorStatus> UNLIMITED = CompletableFuture.completedFuture(
            DescriptorStatus.newBuilder().setCode(Code.OK).setLimitRemaining(-1).build());

    private final RuleFiles rules;
    private final Overrides overrides;
    private final Charges charges;
    private final Metrics metrics;
    private final boolean logsAccess;

    RateLimitService(RuleFiles rules, Overrides overrides, Charges charges, Metrics metrics, boolean logsAccess) {
        this.rules = rules;
        this.overrides = overrides;
        this.charges = charges;
        this.metrics = metrics;
        this.logsAccess = logsAccess;
    }

    /** The older service, whose messages are a subset of these on the wire. */
    ServerServiceDefinition asVersion2() {
        MethodDescriptor<RateLimitRequest, RateLimitResponse> method = RateLimitServiceGrpc.getShouldRateLimitMethod();
        return ServerServiceDefinition.builder(VERSION_2)
                .addMethod(
                        method.toBuilder()
                                .setFullMethodName(VERSION_2 + "/" + method.getBareMethodName())
                                .setSchemaDescriptor(null)
                                .build(),
                        ServerCalls.asyncUnaryCall(this::shouldRateLimit))
                .build();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback answers.
    public void shouldRateLimit(RateLimitRequest request, StreamObserver<RateLimitResponse> observer) {
        List<RateLimitDescriptor> descriptors = request.getDescriptorsList();
        if (descriptors.size() > MAX_DESCRIPTORS
                || descriptors.stream().mapToLong(each -> hits(request, each)).anyMatch(hits -> hits < 0)) {
            observer.onError(Status.INVALID_ARGUMENT
                    .withDescription("Use at most " + MAX_DESCRIPTORS + " descriptors, and no negative hits_addend")
                    .asException());
            return;
        }
        Descriptors domain = rules.domain(request.getDomain());
        List<Optional<Descriptors.Found>> matches = descriptors.stream()
                .map(each -> Optional.ofNullable(domain)
                        .flatMap(known -> overrides.find(known, each).or(() -> known.find(each))))
                .toList();
        Set<String> replaced = matches.stream()
                .flatMap(Optional::stream)
                .flatMap(found -> found.limit().replaces().stream())
                .collect(Collectors.toSet());
        List<CompletableFuture<DescriptorStatus>> statuses = IntStream.range(0, descriptors.size())
                .mapToObj(i -> matches.get(i)
                        .filter(found -> !replaced.contains(found.limit().name()))
                        .map(found -> charge(found, (int) hits(request, descriptors.get(i))))
                        .orElse(UNMATCHED))
                .toList();
        CompletableFuture.allOf(statuses.toArray(CompletableFuture[]::new)).whenComplete((done, fault) -> {
            if (fault != null) {
                observer.onError(Status.INTERNAL.withCause(fault).asException());
                return;
            }
            List<DescriptorStatus> all =
                    statuses.stream().map(CompletableFuture::join).toList();
            Code overall =
                    all.stream().anyMatch(status -> status.getCode() == Code.OVER_LIMIT) ? Code.OVER_LIMIT : Code.OK;
            observer.onNext(RateLimitResponse.newBuilder()
                    .setOverallCode(overall)
                    .addAllStatuses(all)
                    .build());
            observer.onCompleted();
        });
    }

    private static long hits(RateLimitRequest request, RateLimitDescriptor descriptor) {
        if (descriptor.hasHitsAddend()) {
            // Envoy ignores the answer to a charge, so to refuse a huge one would make it free.
            return Math.min(descriptor.getHitsAddend().getValue(), Integer.MAX_VALUE);
        }
        return request.getHitsAddend() == 0 ? 1 : request.getHitsAddend();
    }

    private CompletableFuture<DescriptorStatus> charge(Descriptors.Found found, int hits) {
        if (found.limit().isUnlimited()) {
            return UNLIMITED;
        }
        return charges.charge(found, hits).thenApply(status -> {
            metrics.count(found.label(), status.getCode(), hits);
            if (logsAccess) {
                // The values are left out, as they are often addresses or keys.
                ACCESS_LOG.log(Level.INFO, found.limit().resource() + " " + hits + " " + status.getCode());
            }
            return status;
        });
    }
}
