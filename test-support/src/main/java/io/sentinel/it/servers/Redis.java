package io.sentinel.it.servers;

import io.lettuce.core.RedisURI;
import io.sentinel.it.contract.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real server on a loopback port that stays the same through restarts. */
public final class Redis implements AutoCloseable {

    public final int port = Ports.free();

    private final Path directory;
    private final List<String> flags;
    private ServerProcess process;

    /** In the configuration, {@code PORT} stands for the port. */
    public Redis(Path parent, String... configuration) throws IOException {
        directory = Files.createTempDirectory(parent, "redis");
        flags = Stream.of(configuration).filter(line -> line.startsWith("--")).toList();
        Stream<String> own = Stream.of(configuration).filter(line -> !line.startsWith("--"));
        Files.write(
                directory.resolve("redis.conf"),
                Stream.concat(Stream.of("port PORT", "bind 127.0.0.1", "pidfile redis.pid"), own)
                        .map(line -> line.replace("PORT", "" + port))
                        .toList());
        start();
    }

    public void start() throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                "redis-server", directory.resolve("redis.conf").toString());
        command.command().addAll(flags);
        process = new ServerProcess(command, directory, port);
    }

    public RedisURI uri() {
        return RedisURI.create("127.0.0.1", port);
    }

    public String cli(String... command) {
        return run(Stream.concat(Stream.of("redis-cli", "-h", "127.0.0.1", "-p", "" + port), Stream.of(command))
                .toArray(String[]::new));
    }

    /** {@code STOP} freezes the server with its connections open, and {@code CONT} thaws it. */
    public void signal(String name) throws IOException {
        run(
                "sh",
                "-c",
                "kill -" + name + " "
                        + Files.readString(directory.resolve("redis.pid")).strip());
    }

    public long scriptCalls() {
        return Pattern.compile("cmdstat_eval(?:sha)?:calls=(\\d+)")
                .matcher(cli("info", "commandstats"))
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }

    public static String run(String... command) {
        try {
            return new String(
                            new ProcessBuilder(command)
                                    .redirectErrorStream(true)
                                    .start()
                                    .getInputStream()
                                    .readAllBytes(),
                            StandardCharsets.UTF_8)
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
