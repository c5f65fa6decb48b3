package io.sentinel.it.clients;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sentinel.Sentinel;
import io.sentinel.block.BlockException;
import io.sentinel.it.contract.Backend;
import io.sentinel.rule.FlowRule;
import io.sentinel.spring.http.HttpRefusal;
import io.sentinel.spring.http.HttpRefusals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The service that the clients call, on loopback. */
final class Server {

    static final Backend BACKEND = new Backend();
    static final AtomicInteger REQUESTS = new AtomicInteger();

    /** Each permit lets one {@code /stream} send its second half. */
    static final Semaphore REST_OF_STREAM = new Semaphore(0);

    /** What the latest request had in the priority header. */
    static volatile List<String> priority;

    static final String URL = start();

    private Server() {}

    private static String start() {
        try {
            System.setProperty("sun.net.httpserver.nodelay", "true");
            HttpServer server =
                    HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
            server.setExecutor(Executors.newCachedThreadPool());
            server.createContext("/", Server::handle);
            server.start();
            return "http://127.0.0.1:" + server.getAddress().getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void handle(HttpExchange exchange) throws IOException {
        REQUESTS.incrementAndGet();
        priority = exchange.getRequestHeaders().get("X-Priority");
        String[] path =
                exchange.getRequestURI().getPath().replaceFirst("^/api", "").split("/", -1);
        try (exchange) {
            switch (path[1]) {
                case "work" ->
                    reply(
                            exchange,
                            BACKEND.work()
                                    .handle((done, failed) -> failed == null ? 200 : 500)
                                    .join(),
                            "done");
                case "status" -> reply(exchange, Integer.parseInt(path[2]), "status");
                case "refused" -> refuse(exchange);
                case "limited" -> {
                    exchange.getResponseHeaders().set(HttpRefusals.HEADER, "flow");
                    exchange.getResponseHeaders().set("Retry-After", "1");
                    reply(exchange, 429, path[1]);
                }
                case "refused-truncated" -> {
                    exchange.getResponseHeaders().set(HttpRefusals.HEADER, "flow");
                    exchange.sendResponseHeaders(429, 2);
                    exchange.getResponseBody().write('a');
                    exchange.getResponseBody().flush();
                    throw new IOException("The server drops the connection");
                }
                case "dropped" -> throw new IOException("The server drops the connection");
                case "upload" -> {
                    int length = exchange.getRequestBody().readAllBytes().length;
                    reply(
                            exchange,
                            200,
                            length + " " + exchange.getRequestHeaders().getFirst("Transfer-Encoding"));
                }
                case "stream", "truncated" -> {
                    exchange.sendResponseHeaders(200, 2);
                    exchange.getResponseBody().write('a');
                    exchange.getResponseBody().flush();
                    if (path[1].equals("truncated")) {
                        throw new IOException("The server drops the connection");
                    }
                    // Closing a response drains it, so a test that fails halfway would otherwise hang.
                    exchange.getResponseBody().write(REST_OF_STREAM.tryAcquire(30, TimeUnit.SECONDS) ? 'b' : '?');
                }
                default -> reply(exchange, 200, path[path.length - 1]);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** What the HTTP adapters send when the status of a flow rule's refusal is set to 503. */
    private static void refuse(HttpExchange exchange) throws IOException {
        try (Sentinel own = Sentinel.builder().build()) {
            own.rules().load(FlowRule.rate("route", 0));
            own.entry("route").close();
        } catch (BlockException e) {
            HttpRefusal refusal = new HttpRefusals(Map.of(BlockException.Kind.FLOW, 503), false).responseTo(e);
            refusal.headers().forEach(exchange.getResponseHeaders()::set);
            reply(exchange, refusal.status(), refusal.body());
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().putIfAbsent("Content-Type", List.of("text/plain"));
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
