package io.sentinel.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the differential tests of web servers share. The application must echo the body of a POST to {@code /echo}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class WebDifferential {

    private final WithAndWithout servers;

    protected WebDifferential(Class<?> application) {
        this.servers = new WithAndWithout(application);
    }

    @AfterAll
    final void stop() {
        try (servers) {
            servers.assertGuarded();
        }
    }

    /** Checks one row of a table of requests, where an ampersand joins headers and an empty cell is null. */
    protected final void assertSameAnswer(String line, @Nullable String header, @Nullable String body, String part)
            throws IOException {
        String[] headers = header == null ? new String[0] : header.split(" & ");

        assertThat(servers.assertSameAnswer(line, Objects.toString(body, ""), headers))
                .contains(part);
    }

    @Test
    final void aChunkedBodyArrivesTheSame() throws IOException {
        assertThat(servers.assertSameAnswer(
                        "POST /echo",
                        "3\r\none\r\n3\r\ntwo\r\n0\r\n\r\n",
                        "Transfer-Encoding: chunked",
                        "Content-Type: text/plain"))
                .contains("onetwo");
    }
}
