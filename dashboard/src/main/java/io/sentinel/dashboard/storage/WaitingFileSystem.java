package io.sentinel.dashboard.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/** A file system for H2 whose writes wait for room on the {@link Disk}. */
public final class WaitingFileSystem extends FilePathWrapper {

    private static final String SCHEME = "waiting";

    /** Makes it known to H2, and returns what selects it in front of a path in a URL. */
    public static String install() {
        FilePath.register(new WaitingFileSystem());
        return SCHEME + ":";
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        return new Channel(name, getBase().open(mode));
    }

    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Reads must go on while a write waits.
    private static final class Channel extends FileBaseDefault {

        private final String name;
        private final FileChannel file;

        Channel(String name, FileChannel file) {
            this.name = name;
            this.file = file;
        }

        @Override
        public int write(ByteBuffer source, long position) throws IOException {
            return Disk.write(name, () -> file.write(source, position));
        }

        @Override
        public int read(ByteBuffer target, long position) throws IOException {
            return file.read(target, position);
        }

        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        protected void implTruncate(long size) throws IOException {
            file.truncate(size);
        }

        @Override
        public void force(boolean metaData) throws IOException {
            file.force(metaData);
        }

        @Override
        public FileLock tryLock(long position, long size, boolean shared) throws IOException {
            return file.tryLock(position, size, shared);
        }

        @Override
        protected void implCloseChannel() throws IOException {
            file.close();
        }
    }
}
