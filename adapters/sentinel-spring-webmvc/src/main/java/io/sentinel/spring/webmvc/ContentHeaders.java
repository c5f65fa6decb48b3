package io.sentinel.spring.webmvc;

import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.http.HttpHeaders;

/** The headers that describe a body. Those that a handler has set would be wrong for a refusal in its place. */
final class ContentHeaders {

    private static final List<String> NAMES = List.of(
            HttpHeaders.CONTENT_DISPOSITION,
            HttpHeaders.CONTENT_ENCODING,
            HttpHeaders.CONTENT_LENGTH,
            HttpHeaders.CONTENT_RANGE);

    private ContentHeaders() {}

    /**
     * The Servlet API has no way to remove a header that all servers follow, so the response is reset and gets its other
     * headers back.
     *
     * @param keepEncoding whether the encoding may be that of a filter, which then encodes the refusal too
     */
    static void clear(HttpServletResponse response, boolean keepEncoding) {
        List<String> stale = NAMES.stream()
                .filter(name -> !(keepEncoding && name.equals(HttpHeaders.CONTENT_ENCODING)))
                .filter(response::containsHeader)
                .toList();
        if (stale.isEmpty() || response.isCommitted()) {
            return;
        }
        Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        response.getHeaderNames().forEach(name -> kept.put(name, new ArrayList<>(response.getHeaders(name))));
        stale.forEach(kept::remove);
        kept.remove(HttpHeaders.CONTENT_TYPE);
        response.reset();
        kept.forEach((name, values) -> {
            // Some servers keep a few headers through a reset, and the first value replaces those.
            values.stream().limit(1).forEach(value -> response.setHeader(name, value));
            values.stream().skip(1).forEach(value -> response.addHeader(name, value));
        });
    }
}
