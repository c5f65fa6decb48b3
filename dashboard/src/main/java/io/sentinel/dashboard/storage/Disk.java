package io.sentinel.dashboard.storage;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * The disk under one embedded database. H2 closes for good after a failed write, and can leave threads spinning in it.
 * So it never sees one: the write is repeated until it succeeds. Reads go on meanwhile, and {@link Database} refuses
 * new changes. Thread-safe.
 */
final class Disk {

    private static final Log LOG = LogFactory.getLog(Disk.class);
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** By the database's file. H2 creates its file systems itself, so nothing can be handed to them. */
    private static final Map<String, Disk> WATCHED = new ConcurrentHashMap<>();

    private final String file;
    private volatile boolean full;

    private Disk(String file) {
        this.file = file;
    }

    /** Until then a failed write fails, so that a full disk stops the start with its cause. */
    static Disk watch(String file) {
        return WATCHED.computeIfAbsent(file, Disk::new);
    }

    /** Lets a waiting write fail, so that the dashboard can stop. */
    void release() {
        WATCHED.remove(file, this);
    }

    /** Whether a write is waiting for room. */
    boolean isFull() {
        return full;
    }

    static int write(String file, Write write) throws IOException {
        Disk disk = WATCHED.get(file);
        return disk == null ? write.run() : disk.repeat(write);
    }

    private int repeat(Write write) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    int written = write.run();
                    if (full) {
                        full = false;
                        LOG.info("The database can be written again");
                    }
                    return written;
                } catch (IOException e) {
                    if (e instanceof ClosedChannelException || !WATCHED.containsKey(file)) {
                        throw e;
                    }
                    if (!full) {
                        full = true;
                        LOG.error("The database cannot be written, and changes are refused until it can: " + e);
                    }
                }
                try {
                    Thread.sleep(PAUSE.toMillis());
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A write at a fixed position, which can be repeated after a failure. */
    interface Write {
        int run() throws IOException;
    }
}
