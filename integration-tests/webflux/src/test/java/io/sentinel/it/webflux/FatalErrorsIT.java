package io.sentinel.it.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** Errors that Reactor throws, on whichever thread, instead of signalling them. The contract has the simpler cases. */
@OnDefaults
class FatalErrorsIT extends Calls {

    @Test
    void oneThatFollowsALateRequestBodyFreesThePlaceAtOnce() throws IOException {
        try (Socket client = open(port, "POST /missing-class HTTP/1.1\r\nHost: x\r\nContent-Length: 4\r\n\r\n")) {
            awaitInFlight(1);
            client.getOutputStream().write("text".getBytes(StandardCharsets.US_ASCII));

            awaitInFlight(0);
            assertThat(counts("/missing-class")).containsExactly(1L, 0L, 1L, 1L);
        }
    }

    @Test
    void oneOnAnotherSchedulerFreesThePlaceWhenTheClientGivesUp() throws IOException {
        try (Socket client = openGet("/missing-class-elsewhere", "x")) {
            eventually(
                    () -> assertThat(counts("/missing-class-elsewhere").get(0)).isOne());
        }

        awaitInFlight(0);
    }
}
