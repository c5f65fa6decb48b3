package io.sentinel.it.circuitbreaker;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sentinel.it.contract.Backend;
import io.sentinel.spring.http.HttpRefusals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

/** A service on loopback. {@code /work} does the backend's work, and {@code /status/N} answers with that status. */
final class Remote {

    static final Backend BACKEND = new Backend();
    static final String URL = start();

    private Remote() {}

    private static String start() {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/work", exchange -> {
                CompletableFuture<?> unused = BACKEND.work()
                        .handle((done, failed) -> failed == null ? 200 : 500)
                        .thenAccept(status -> answer(exchange, status));
            });
            server.createContext(
                    "/status/",
                    exchange -> answer(
                            exchange,
                            Integer.parseInt(exchange.getRequestURI().getPath().substring(8))));
            server.createContext("/refusing", exchange -> {
                exchange.getResponseHeaders().set(HttpRefusals.HEADER, "system");
                answer(exchange, 503);
            });
            server.start();
            return "http://127.0.0.1:" + server.getAddress().getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void answer(HttpExchange exchange, int status) {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write("remote".getBytes(StandardCharsets.UTF_8));
        } catch (IOException callerHasGone) {
            // Tests abandon calls on purpose.
        }
    }
}
