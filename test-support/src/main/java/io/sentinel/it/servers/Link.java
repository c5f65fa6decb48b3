package io.sentinel.it.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * The network between a client and a server on loopback. The server itself stays up, so a test can change it while the
 * client is cut off, and whatever the server then announces is lost.
 */
public final class Link implements AutoCloseable {

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> deaf = ConcurrentHashMap.newKeySet();
    private volatile int serverPort;
    private volatile LongSupplier delayMillis = () -> 0;
    private volatile boolean cut;
    private volatile boolean silent;

    public Link(int serverPort) throws IOException {
        this(0, serverPort);
    }

    public Link(int port, int serverPort) throws IOException {
        this.serverPort = serverPort;
        listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        background(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public String address() {
        return "127.0.0.1:" + port();
    }

    /** For a server that starts after its clients have been told the address. */
    public void leadTo(int serverPort) {
        this.serverPort = serverPort;
    }

    /** Holds back each piece of the server's replies for the time that this gives. */
    public void delayReplies(LongSupplier millis) {
        delayMillis = millis;
    }

    /** No reply gets through for this long, from now. */
    public void stall(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        delayReplies(() -> Math.max(0, (end - System.nanoTime()) / 1_000_000));
    }

    /** Ends every connection. New ones work. */
    public void reset() {
        sockets.forEach(this::end);
    }

    /** Ends every connection, and each new one at once. */
    public void cut() {
        cut = true;
        reset();
    }

    /** Drops all traffic and closes nothing, as a lost route does. The connections it hits never recover. */
    public void silence() {
        silent = true;
        silenceOpenConnections();
    }

    /** From now on they pass nothing, not even their end. New connections work. */
    public void silenceOpenConnections() {
        deaf.addAll(sockets);
    }

    /** New connections work again, and replies are prompt. */
    public void restore() {
        cut = false;
        silent = false;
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
        if (silent) {
            return;
        }
        if (cut) {
            end(client);
            return;
        }
        try {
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
                if (!deaf.contains(from) && !deaf.contains(to)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException | InterruptedException e) {
            // One end has gone, as it has when the stream ends.
        }
        end(from);
        if (!deaf.contains(to)) {
            end(to);
        }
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
        Thread thread = new Thread(work, "link");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
