package io.sentinel.internal.log;

import io.sentinel.spi.SentinelSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** The forms that the logs use. */
public final class LogText {

    static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

    private static final Pattern SEPARATORS = Pattern.compile("[|\\p{Cc}\\u2028\\u2029]");

    private LogText() {}

    /** A user's text as one field: it can neither end the line nor add a column. */
    public static String field(String text) {
        return SEPARATORS.matcher(text).replaceAll("_");
    }

    static String pidSuffix(SentinelSettings settings) {
        return settings.pidInLogNames() ? ".pid" + ProcessHandle.current().pid() : "";
    }

    /** Opens the file for each write, so that one that was deleted or moved away is simply made again. */
    static void append(Path file, byte[] bytes) throws IOException {
        Files.write(file, bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    static long sizeOf(Path file) throws IOException {
        return Files.exists(file) ? Files.size(file) : 0;
    }
}
