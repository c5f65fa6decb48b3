package io.sentinel.it.contract;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports for servers that cannot pick their own, or that must come back on the same one.
 *
 * <p>A port that the system has picked and released may go to any other socket before the server binds it. These ports
 * lie below the range that systems pick from. A lock on one byte of a shared file keeps each from the tests of other
 * JVMs, until this JVM ends.
 */
public final class Ports {

    private static final int FIRST = 21_000;
    private static final int COUNT = 11_000;

    private static final FileChannel RESERVATIONS = openReservations();
    private static final List<FileLock> HELD = new ArrayList<>();
    private static final int START = ThreadLocalRandom.current().nextInt(COUNT);

    private static int tried;

    private Ports() {}

    /** A loopback port on which nothing listens, and which no other test will get. */
    public static synchronized int free() {
        try {
            while (tried < COUNT) {
                int port = FIRST + (START + tried++) % COUNT;
                FileLock reservation = RESERVATIONS.tryLock(port, 1, false);
                if (reservation != null) {
                    HELD.add(reservation);
                    if (canBind(port)) {
                        return port;
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new IllegalStateException("No port is free from " + FIRST + " to " + (FIRST + COUNT - 1));
    }

    private static boolean canBind(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (BindException taken) {
            return false;
        }
    }

    private static FileChannel openReservations() {
        Path file =
                Path.of(System.getProperty("java.io.tmpdir"), "sentinel-test-ports-" + System.getProperty("user.name"));
        try {
            return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
