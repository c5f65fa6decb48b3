package io.sentinel.spring.webflux;

import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpHeaders;

/** Reads all lines of a header. {@code HttpHeaders.get} would not link on both Spring 6 and Spring 7. */
final class HeaderLines {

    private HeaderLines() {}

    static List<String> of(HttpHeaders headers, String name) {
        if (headers.getFirst(name) == null) {
            return List.of();
        }
        List<String> lines = new ArrayList<>();
        headers.forEach((each, values) -> {
            // Each spelling of the name comes with all of the lines.
            if (lines.isEmpty() && each.equalsIgnoreCase(name)) {
                lines.addAll(values);
            }
        });
        return lines;
    }
}
