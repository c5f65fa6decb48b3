package io.sentinel.it.cluster;

import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** The way to a Redis on loopback, on which replies can be late and connections can break. */
final class Network implements AutoCloseable {

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final int serverPort;
    private volatile LongSupplier delayMillis = () -> 0;
    private volatile boolean cut;

    Network(Redis redis) throws IOException {
        serverPort = redis.port;
        background(this::accept);
    }

    RedisURI uri() {
        return RedisURI.create("127.0.0.1", listener.getLocalPort());
    }

    void delayReplies(LongSupplier millis) {
        delayMillis = millis;
    }

    /** No reply gets through for this long, from now. */
    void stall(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        delayReplies(() -> Math.max(0, (end - System.nanoTime()) / 1_000_000));
    }

    /** Ends every connection. New ones work. */
    void reset() {
        sockets.forEach(this::end);
    }

    /** Ends every connection, and each new one at once. */
    void cut() {
        cut = true;
        reset();
    }

    void restore() {
        cut = false;
        delayReplies(() -> 0);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException e) {
                // The listener is closed, which ends the loop.
            }
        }
    }

    private void connect(Socket client) {
        sockets.add(client);
        try {
            if (cut) {
                end(client);
                return;
            }
            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            sockets.add(server);
            background(() -> relay(client, server, () -> 0));
            background(() -> relay(server, client, () -> delayMillis.getAsLong()));
        } catch (IOException e) {
            end(client);
        }
    }

    private void relay(Socket from, Socket to, LongSupplier delay) {
        byte[] buffer = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                long millis = delay.getAsLong();
                if (millis > 0) {
                    Thread.sleep(millis);
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException | InterruptedException e) {
            // One end has gone, as it has when the stream ends.
        }
        end(from);
        end(to);
    }

    private void end(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void background(Runnable work) {
        Thread thread = new Thread(work, "network");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
