package io.sentinel.datasource;

import io.sentinel.JvmSettings;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one application keeps what it last had from its stores, so that it can restart while they are down. Each
 * application has a directory of its own, which is made when the first copy is written. Immutable.
 *
 * <pre>{@code
 * LastGoodCopy copy = LastGoodCopies.of("orders").copy("vault", address, namespace, "flow");
 * }</pre>
 */
public final class LastGoodCopies {

    /** Keeps nothing, and finds nothing. */
    public static final LastGoodCopies NONE = new LastGoodCopies(null);

    static final System.Logger LOG = System.getLogger(LastGoodCopies.class.getName());

    private static final int LONGEST_LABEL = 40;
    private static final int HASH_BYTES = 16;

    private final @Nullable Path directory;

    private LastGoodCopies(@Nullable Path directory) {
        this.directory = directory;
    }

    /** The copies as the JVM's settings ask for them; see {@link #of(String, Boolean, String)}. */
    public static LastGoodCopies of(String appName) {
        return of(appName, null, null);
    }

    /**
     * The copies of an application. For an argument that is null, {@code csp.sentinel.last.good.enabled} or {@code
     * csp.sentinel.last.good.dir} decides, and then the environment variable of that name.
     *
     * @param enabled true by default
     * @param directory holds the directories of all applications; {@code ~/.sentinel/last-good} by default
     */
    public static LastGoodCopies of(String appName, @Nullable Boolean enabled, @Nullable String directory) {
        JvmSettings settings = JvmSettings.load();
        boolean on = Optional.ofNullable(enabled)
                .or(() -> settings.get("last.good.enabled")
                        .or(() -> text(System.getenv("CSP_SENTINEL_LAST_GOOD_ENABLED")))
                        .map(value -> !value.equalsIgnoreCase("false")))
                .orElse(true);
        if (!on) {
            return NONE;
        }
        try {
            return text(directory)
                    .or(() -> settings.get("last.good.dir"))
                    .or(() -> text(System.getenv("CSP_SENTINEL_LAST_GOOD_DIR")))
                    .map(named -> in(Path.of(named), appName))
                    .orElseGet(() -> inHome(appName));
        } catch (InvalidPathException e) {
            LOG.log(Level.WARNING, "No last good copies are kept, as their directory is not a path: " + e.getMessage());
            return NONE;
        }
    }

    /** The copies of an application under {@code directory}, whatever the JVM's settings say. */
    public static LastGoodCopies in(Path directory, String appName) {
        return new LastGoodCopies(directory.toAbsolutePath().resolve(fileName(appName)));
    }

    private static LastGoodCopies inHome(String appName) {
        // The JVM gives "?" for a user without a home, which is common in containers.
        Path home = Path.of(System.getProperty("user.home", ""));
        if (!home.isAbsolute()) {
            LOG.log(
                    Level.INFO,
                    "No last good copies are kept, as the user has no home; name a directory in"
                            + " spring.cloud.sentinel.last-good.dir or csp.sentinel.last.good.dir");
            return NONE;
        }
        return in(home.resolve(".sentinel").resolve("last-good"), appName);
    }

    /**
     * The copy of one thing. It does no I/O yet.
     *
     * @param kind a word such as {@code dashboard}, with which the file's name begins
     * @param key all that tells it from others of its kind, such as an address and a namespace; never a secret
     */
    public LastGoodCopy copy(String kind, String... key) {
        return new LastGoodCopy(directory == null ? null : directory.resolve(fileName(kind, key)));
    }

    /** A label for people, and a hash that keeps names apart, also where the file system ignores case. */
    private static String fileName(String label, String... key) {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
        Stream.concat(Stream.of(label), Stream.of(key))
                .forEach(part -> digest.update((part.length() + ":" + part).getBytes(StandardCharsets.UTF_8)));
        String plain = label.replaceAll("[^\\w-]", "_");
        return plain.substring(0, Math.min(plain.length(), LONGEST_LABEL)) + "-"
                + HexFormat.of().formatHex(digest.digest(), 0, HASH_BYTES);
    }

    private static Optional<String> text(@Nullable String value) {
        return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
    }
}
