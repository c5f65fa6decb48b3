package io.sentinel.cloud.feign;

import feign.MethodMetadata;
import feign.Target;
import io.sentinel.spring.client.OutgoingCall;
import org.jspecify.annotations.Nullable;

/** Names the calls of one method of a client. The URL of a refreshable client can change between calls. */
final class MethodName {

    private record Named(String url, OutgoingCall call) {}

    private final Target<?> target;
    private final String httpMethod;
    private final String path;
    private volatile @Nullable Named named;

    MethodName(Target<?> target, MethodMetadata metadata) {
        this.target = target;
        this.httpMethod = metadata.template().method();
        this.path = metadata.template().path();
    }

    OutgoingCall call() {
        String url = target.url();
        Named last = named;
        if (last == null || !last.url().equals(url)) {
            last = new Named(url, OutgoingCall.withoutHost("feign", httpMethod, url, path));
            named = last;
        }
        return last.call();
    }
}
