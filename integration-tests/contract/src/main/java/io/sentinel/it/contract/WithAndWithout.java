package io.sentinel.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;

/** One web application that runs twice, with the starter and without it, to compare what the two send. */
public final class WithAndWithout implements AutoCloseable {

    /** What differs between any two responses: dates and ports. */
    private static final Pattern VARYING = Pattern.compile("(?<=\r\n[Dd]ate: )[^\r]+|(?<=127\\.0\\.0\\.1:)\\d+");

    private final ConfigurableApplicationContext with;
    private final ConfigurableApplicationContext without;

    /** The application does not read the module's {@code application.yml}. */
    public WithAndWithout(Class<?> application, String... properties) {
        List<String> ours =
                ImportCandidates.load(AutoConfiguration.class, application.getClassLoader()).getCandidates().stream()
                        .filter(name -> name.startsWith("io.sentinel."))
                        .toList();
        with = builder(application, properties).run();
        without = builder(application, properties)
                .properties("spring.autoconfigure.exclude=" + String.join(",", ours))
                .run();
        assertThat(without.getBeanNamesForType(Sentinel.class)).isEmpty();
    }

    private static SpringApplicationBuilder builder(Class<?> application, String... properties) {
        return new SpringApplicationBuilder(application)
                .properties(
                        "spring.config.name=none",
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate")
                .properties(properties);
    }

    /**
     * Sends one request to both, and asserts that they answer with the same bytes.
     *
     * @param line the method and the target
     * @return the response, with a character for each byte
     */
    public String assertSameAnswer(String line, String body, String... headers) throws IOException {
        StringBuilder request = new StringBuilder(line + " HTTP/1.1\r\nHost: shop.test\r\nConnection: close\r\n");
        for (String header : headers) {
            request.append(header).append("\r\n");
        }
        if (!body.isEmpty() && request.indexOf("Transfer-Encoding") < 0) {
            request.append("Content-Length: " + body.getBytes(StandardCharsets.UTF_8).length + "\r\n");
        }
        byte[] bytes = (request + "\r\n" + body).getBytes(StandardCharsets.UTF_8);

        String expected = answer(without, bytes);
        assertThat(answer(with, bytes)).as(line).isEqualTo(expected);
        return expected;
    }

    /** Asserts that the starter has been at work, and has ended every call. */
    public void assertGuarded() {
        Sentinel engine = with.getBean(Sentinel.class);
        assertThat(engine.statistics().names()).isNotEmpty();
        Patience.eventually(
                () -> assertThat(engine.statistics().inbound().inFlight()).isZero());
    }

    private static String answer(ConfigurableApplicationContext application, byte[] request) throws IOException {
        int port = application.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port)) {
            socket.setSoTimeout((int) Patience.PATIENCE.toMillis());
            socket.getOutputStream().write(request);
            String response = new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
            return VARYING.matcher(response).replaceAll("*");
        }
    }

    @Override
    public void close() {
        with.close();
        without.close();
    }
}
