package io.sentinel.dashboard;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes TCP connections on to a port on loopback, as a proxy or a database's virtual address does. */
final class Relay implements AutoCloseable {

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final Set<Socket> silent = ConcurrentHashMap.newKeySet();

    Relay(int target) throws IOException {
        threads.execute(() -> {
            while (!listener.isClosed()) {
                try {
                    Socket near = listener.accept();
                    open.add(near);
                    Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
                    open.add(far);
                    threads.execute(() -> pump(near, far));
                    threads.execute(() -> pump(far, near));
                } catch (IOException closed) {
                    return;
                }
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** From now on they pass nothing, not even their end. New connections work. */
    void silenceOpenConnections() {
        silent.addAll(open);
    }

    private void pump(Socket from, Socket to) {
        byte[] buffer = new byte[16 * 1024];
        try {
            to.setTcpNoDelay(true);
            for (int read = 0; read >= 0; read = from.getInputStream().read(buffer)) {
                if (!silent.contains(from)) {
                    to.getOutputStream().write(buffer, 0, read);
                }
            }
            if (!silent.contains(from)) {
                to.shutdownOutput();
            }
        } catch (IOException ended) {
            open.remove(from);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : open) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
