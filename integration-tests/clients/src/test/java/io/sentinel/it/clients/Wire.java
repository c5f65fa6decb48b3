package io.sentinel.it.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server on loopback that keeps the very bytes of each request. The first segment of a path chooses the reply. */
final class Wire {

    private static final Pattern LENGTH = Pattern.compile("content-length: (\\d+)");
    private static final Queue<String> REQUESTS = new ConcurrentLinkedQueue<>();

    static final String URL = start();

    private Wire() {}

    /** The requests that have come since this was last called. */
    static List<String> take() {
        List<String> taken = new ArrayList<>();
        for (String request = REQUESTS.poll(); request != null; request = REQUESTS.poll()) {
            taken.add(request);
        }
        return taken;
    }

    private static String start() {
        try {
            ServerSocket server = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
            inBackground(() -> {
                while (true) {
                    try {
                        Socket socket = server.accept();
                        inBackground(() -> serve(socket));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
            });
            return "http://127.0.0.1:" + server.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    private static void serve(Socket socket) {
        try (socket) {
            String request = read(new BufferedInputStream(socket.getInputStream()));
            REQUESTS.add(request);
            socket.getOutputStream()
                    .write(replyTo(request.split("[ /?]", -1)[2]).getBytes(ISO_8859_1));
        } catch (IOException e) {
            // A client may open a connection and send nothing.
        }
    }

    private static String read(InputStream in) throws IOException {
        String head = readThrough(in, "\r\n\r\n");
        String lower = head.toLowerCase(Locale.ROOT);
        if (lower.contains("transfer-encoding: chunked")) {
            return head + readThrough(in, "0\r\n\r\n");
        }
        Matcher length = LENGTH.matcher(lower);
        return length.find() ? head + new String(in.readNBytes(Integer.parseInt(length.group(1))), ISO_8859_1) : head;
    }

    private static String readThrough(InputStream in, String end) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, Math.max(0, text.length() - end.length())) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    private static String replyTo(String segment) {
        return switch (segment) {
            case "204", "304", "401", "404", "444", "500" -> reply(segment, "", segment.endsWith("04") ? "" : "fault");
            case "moved" -> reply("302", "Location: /ok\r\n", "");
            case "busy" -> reply("429", "Retry-After: 1\r\n", "busy");
            case "limited" -> reply("429", "Retry-After: 20\r\nSentinel-Refusal: flow\r\n", "limited");
            case "open" -> reply("503", "Sentinel-Refusal: degrade\r\n", "open");
            case "json" -> reply("200", "", "{\"a\":").replace("text/plain", "application/json");
            case "odd" -> reply("200", "", "odd").replace("text/plain", "nonsense");
            case "truncated" -> reply("200", "", "whole").replace("whole", "w");
            case "dropped" -> "";
            default -> reply("200", "Set-Cookie: old=; Max-Age=0\r\n", "ok");
        };
    }

    private static String reply(String status, String headers, String body) {
        return "HTTP/1.1 " + status + " Reason\r\nConnection: close\r\nContent-Type: text/plain\r\n" + headers
                + "Content-Length: " + body.length() + "\r\n\r\n" + body;
    }
}
