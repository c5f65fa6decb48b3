package io.sentinel.datasource.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A text file that can tell when it has changed. It compares content, and opens the path anew each time: times and
 * sizes miss quick edits, and file-system events miss a swapped symbolic link and network mounts. The message of every
 * exception is a fault that names the file.
 */
public final class WatchedFile {

    private static final String CLASSPATH = "classpath:";
    private static final String FILE = "file:";
    private static final String UNREADABLE = "";

    private final String label;
    private final Charset charset;
    private final Opener opener;

    /** Null for a resource inside an archive. */
    private final @Nullable Path path;

    private final Settling settling;

    /** The digest of what was last read; null while a read is due. */
    private volatile @Nullable String known;

    /** The digest of the content that has settled, which the read that is due must find. */
    private volatile @Nullable String settled;

    private WatchedFile(String label, Charset charset, Opener opener, @Nullable Path path, Settling settling) {
        this.label = label;
        this.charset = charset;
        this.opener = opener;
        this.path = path;
        this.settling = settling;
    }

    public static WatchedFile at(Path path, Charset charset, Settling settling) {
        return new WatchedFile(path.toString(), charset, () -> open(path), path, settling);
    }

    /** The location is a path, or one that follows {@code file:} or {@code classpath:}. */
    public static WatchedFile at(String location, ClassLoader loader, Charset charset, Settling settling)
            throws IOException {
        try {
            Path path;
            if (location.startsWith(CLASSPATH)) {
                String name = location.substring(CLASSPATH.length()).strip().replaceFirst("^\\.?/+", "");
                URL url = loader.getResource(name);
                if (url == null) {
                    throw new IOException(location + ": there is no " + name + " on the class path");
                }
                if (!url.getProtocol().equals("file")) {
                    return new WatchedFile(location, charset, () -> open(url), null, settling);
                }
                path = pathOf(url.toString());
            } else {
                path = location.startsWith(FILE) ? pathOf(location) : Path.of(location);
            }
            return new WatchedFile(location, charset, () -> open(path), path, settling);
        } catch (IllegalArgumentException e) {
            throw new IOException(location + ": this is not a path: " + e.getMessage(), e);
        }
    }

    /** People write {@code file:} before a plain path as often as they write a well-formed URL. */
    private static Path pathOf(String fileUrl) {
        String rest = fileUrl.substring(FILE.length()).strip();
        try {
            return Path.of(new URI(FILE + rest));
        } catch (URISyntaxException | IllegalArgumentException notAUrl) {
            return Path.of(rest.replaceFirst("^///?(?=[A-Za-z]:|\\.)", ""));
        }
    }

    private static InputStream open(Path path) throws IOException {
        if (Files.notExists(path)) {
            throw new IOException("there is no file at " + path.toAbsolutePath());
        }
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException(path.toAbsolutePath() + " is not a regular file; name the file that has the rules");
        }
        try {
            return Files.newInputStream(path);
        } catch (AccessDeniedException e) {
            throw new IOException("this process may not read " + path.toAbsolutePath(), e);
        }
    }

    private static InputStream open(URL url) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false); // A cached jar would stay open.
        return connection.getInputStream();
    }

    /** False for a resource inside an archive. */
    public boolean canChange() {
        return path != null;
    }

    /** Before the first read, gives a writer that has only just been at the file time to finish. */
    public void awaitWriter() {
        if (path != null) {
            settling.awaitWriter(path);
        }
    }

    /**
     * The text, without a byte-order mark.
     *
     * @throws EmptyFileException if there is none
     */
    public String read() throws IOException {
        String text;
        try (InputStream in = opener.open()) {
            byte[] bytes = in.readNBytes(DocumentSize.MAX_BYTES + 1);
            String digest = HexFormat.of().formatHex(sha256().digest(bytes));
            String expected = known == null ? settled : null;
            if (expected != null && !expected.equals(digest)) {
                throw new IOException("the file is being written");
            }
            remember(digest);
            if (bytes.length > DocumentSize.MAX_BYTES) {
                throw new IOException(DocumentSize.TOO_LARGE);
            }
            text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IOException(
                    label + ": the file is not " + charset + " text; save it as that, or set the source's charset", e);
        } catch (IOException e) {
            remember(UNREADABLE);
            throw new IOException(label + ": " + e.getMessage(), e);
        }
        text = text.startsWith("\ufeff") ? text.substring(1) : text;
        if (text.isBlank()) {
            throw new EmptyFileException(label + ": the file is empty; write [] for no rules");
        }
        return text;
    }

    /** Only the read that follows a change counts. Any other would hide a change from the poller. */
    private void remember(String digest) {
        if (known == null) {
            known = digest;
        }
    }

    /**
     * Whether to read again, as there is new content and it has {@linkplain Settling settled}. True on every call while
     * the file cannot be opened, so that a read says why.
     */
    public boolean hasChanged() {
        try {
            String digest = digest();
            if (digest.equals(known)) {
                settling.reset();
                return false;
            }
            if (!settling.hasLasted(digest)) {
                return false;
            }
            Thread.sleep(Settling.SHORTEST_MS);
            if (!digest.equals(digest())) {
                settling.reset();
                return false;
            }
            settled = digest;
        } catch (IOException e) {
            // The read that follows meets the same failure, and reports it. If the file is back by then, it is too new.
            settled = UNREADABLE;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        settling.reset();
        known = null;
        return true;
    }

    private String digest() throws IOException {
        MessageDigest digest = sha256();
        try (InputStream in = opener.open()) {
            byte[] buffer = new byte[8192];
            int left = DocumentSize.MAX_BYTES + 1;
            for (int n; left > 0 && (n = in.read(buffer, 0, Math.min(left, buffer.length))) >= 0; left -= n) {
                digest.update(buffer, 0, n);
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    @FunctionalInterface
    private interface Opener {
        InputStream open() throws IOException;
    }

    /** The file has no text, as when an editor has truncated it and not yet written. */
    public static final class EmptyFileException extends IOException {

        private static final long serialVersionUID = 1L;

        EmptyFileException(String message) {
            super(message);
        }
    }
}
