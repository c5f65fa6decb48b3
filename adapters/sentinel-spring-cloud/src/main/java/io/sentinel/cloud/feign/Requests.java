package io.sentinel.cloud.feign;

import feign.Request;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Changes Feign's requests, which are immutable. */
final class Requests {

    private Requests() {}

    /** A copy with the headers that {@code source} sets, or the request itself if that sets none. */
    static Request withHeaders(Request request, Consumer<BiConsumer<String, String>> source) {
        Map<String, Collection<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        source.accept((name, value) -> headers.put(name, List.of(value)));
        if (headers.isEmpty()) {
            return request;
        }
        request.headers().forEach(headers::putIfAbsent);
        return Request.create(
                request.httpMethod(),
                request.url(),
                headers,
                request.body(),
                request.charset(),
                request.requestTemplate());
    }
}
