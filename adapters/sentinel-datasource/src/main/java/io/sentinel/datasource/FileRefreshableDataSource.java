package io.sentinel.datasource;

import io.sentinel.datasource.internal.Poller;
import io.sentinel.datasource.internal.Settling;
import io.sentinel.datasource.internal.WatchedFile;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/**
 * Loads a file at once, and again once its content has changed and then stopped changing. While the file is missing or
 * empty, or the converter throws, the value stays.
 *
 * @param <T> the value, usually a list of rules
 */
public class FileRefreshableDataSource<T> extends AutoRefreshDataSource<String, T> {

    private final WatchedFile file;

    public FileRefreshableDataSource(String fileName, Converter<String, T> parser) throws FileNotFoundException {
        this(new File(fileName), parser);
    }

    /** Reads UTF-8, and looks for a change every 3 seconds. */
    public FileRefreshableDataSource(File file, Converter<String, T> parser) throws FileNotFoundException {
        this(file, parser, StandardCharsets.UTF_8);
    }

    public FileRefreshableDataSource(File file, Converter<String, T> parser, Charset charset)
            throws FileNotFoundException {
        this(file, parser, Poller.DEFAULT_INTERVAL.toMillis(), RuleCodec.MAX_DOCUMENT_BYTES, charset);
    }

    /**
     * @param bufSize has no effect: any file of up to 16 MB is read
     * @throws FileNotFoundException if it is a directory; a file that does not exist yet is waited for
     */
    public FileRefreshableDataSource(
            File file, Converter<String, T> parser, long recommendRefreshMs, int bufSize, Charset charset)
            throws FileNotFoundException {
        super(parser, recommendRefreshMs, false);
        if (file.isDirectory()) {
            throw new FileNotFoundException(file + " is a directory; name a file");
        }
        this.file = WatchedFile.at(
                file.toPath(), charset, Settling.ofName(file.getName(), Duration.ofMillis(recommendRefreshMs)));
        this.file.awaitWriter();
        loadAndStart();
    }

    @Override
    public String readSource() throws IOException {
        return file.read();
    }

    @Override
    protected boolean isModified() {
        return file.hasChanged();
    }
}
