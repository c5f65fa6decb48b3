package io.sentinel.datasource;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One small file that outlives the application, from {@link LastGoodCopies#copy}. Only this user can write it, and a
 * file that someone else could have written is not read. A write replaces all of it or nothing, also when processes
 * share it. No method throws: a fault is logged, and the application goes on without the copy. Thread-safe. The methods
 * block on the disk, so keep them off the path of a request.
 */
public final class LastGoodCopy {

    /** Null if no copy is kept. */
    private final @Nullable Path file;

    // Guarded by this.
    private boolean failing;
    private @Nullable String latest;

    LastGoodCopy(@Nullable Path file) {
        this.file = file;
    }

    /** The text that was last written, in this run or an earlier one. */
    public Optional<String> read() {
        try {
            if (file == null || !Files.exists(file)) {
                return Optional.empty();
            }
            Path directory = file.resolveSibling("");
            UserPrincipal user = currentUser(directory);
            requirePrivate(directory, user);
            requirePrivate(file, user);
            return Optional.of(Files.readString(file));
        } catch (IOException | RuntimeException e) {
            return unusable(e.toString());
        }
    }

    /** The rules that {@link #writeRules} last wrote. Empty if there is no copy, or it is damaged. */
    public <R extends Rule> Optional<List<R>> readRules(RuleType<R> type) {
        return read().flatMap(text -> {
            RuleDocument<R> document = RuleCodec.read(type, "the copy", text, RuleFormat.JSON);
            if (text.isBlank()) {
                return unusable("it is empty");
            }
            if (!document.faults().isEmpty()) {
                return unusable(document.faults().get(0));
            }
            remember(text);
            return Optional.of(document.validRules());
        });
    }

    /** A run that starts on the copy may never write it, and must still be able to repair it. */
    private synchronized void remember(String text) {
        if (latest == null) {
            latest = text;
        }
    }

    /** Keeps the rules alone, and so nothing else that their document held. */
    public void writeRules(Collection<? extends Rule> rules) {
        if (file != null) {
            write(RuleCodec.write(rules));
        }
    }

    /** Replaces the text, which must hold no secret. Of several failures in a row, the first is logged. */
    public synchronized void write(String text) {
        if (file == null) {
            return;
        }
        latest = text;
        try {
            replace(file, text);
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                failing = true;
                LastGoodCopies.LOG.log(
                        Level.WARNING,
                        "The last good copy " + file + " cannot be written (" + e + "); name another directory in"
                                + " spring.cloud.sentinel.last-good.dir or csp.sentinel.last.good.dir");
            }
        }
    }

    /** Writes the latest text again if that failed, or the file has gone since. Call it now and then. */
    public synchronized void repair() {
        if (file != null && latest != null && (failing || Files.notExists(file))) {
            write(latest);
        }
    }

    private static void replace(Path file, String text) throws IOException {
        Path directory = Files.createDirectories(file.resolveSibling(""));
        // The JDK makes a temporary file for its owner alone.
        Path draft = Files.createTempFile(directory, null, null);
        try {
            requireOwner(directory, Files.getOwner(draft));
            if (hasPermissions(directory)) {
                Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
            }
            Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.DSYNC, NOFOLLOW_LINKS);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** The owner of a new file. A container's user often has no name to look up. */
    private static UserPrincipal currentUser(Path directory) throws IOException {
        Path probe;
        try {
            probe = Files.createTempFile(directory, null, null);
        } catch (IOException fullOrReadOnly) {
            // A copy that can no longer be written is still good to start on.
            probe = Files.createTempFile(null, null);
        }
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }

    private static void requirePrivate(Path path, UserPrincipal user) throws IOException {
        requireOwner(path, user);
        if (hasPermissions(path)) {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
            if (permissions.contains(PosixFilePermission.GROUP_WRITE)
                    || permissions.contains(PosixFilePermission.OTHERS_WRITE)) {
                throw new IOException("other users can write " + path);
            }
        }
    }

    private static void requireOwner(Path path, UserPrincipal user) throws IOException {
        if (Files.isSymbolicLink(path)) {
            throw new IOException(path + " is a symbolic link");
        }
        if (!Files.getOwner(path, NOFOLLOW_LINKS).equals(user)) {
            throw new IOException(path + " belongs to another user");
        }
    }

    /** On Windows, a file takes its access list from the user's home instead. */
    private static boolean hasPermissions(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    private <T> Optional<T> unusable(String reason) {
        LastGoodCopies.LOG.log(Level.WARNING, "The last good copy " + file + " is not used: " + reason);
        return Optional.empty();
    }
}
