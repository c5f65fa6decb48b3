package io.sentinel.it.classpaths;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What Maven would give an application that declares the starter and some libraries, and JVMs that have only that. */
record ClassPath(List<String> entries) {

    private static final List<String> EVERYTHING =
            List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    private static final Map<String, Set<String>> DEPENDENCIES = new HashMap<>();

    static {
        try (InputStream tree = ClassPath.class.getResourceAsStream("/dependencies.json")) {
            index(new ObjectMapper().readTree(tree));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String index(JsonNode artifact) {
        String id = idOf(
                artifact.get("groupId").asText(), artifact.get("artifactId").asText());
        Set<String> own = DEPENDENCIES.computeIfAbsent(id, unused -> new HashSet<>());
        artifact.path("children").forEach(child -> own.add(index(child)));
        return id;
    }

    /** @param libraries artifact ids, parted by spaces; null for none */
    static ClassPath ofStarterWith(String libraries) {
        Set<String> artifacts = new HashSet<>();
        for (String id : ("sentinel-spring-boot-starter spring-boot-starter " + Objects.toString(libraries, ""))
                .strip()
                .split(" +", -1)) {
            assertThat(DEPENDENCIES.keySet()).contains(id);
            collect(id, artifacts);
        }
        return new ClassPath(EVERYTHING.stream()
                .filter(entry -> entry.endsWith("test-classes") || artifacts.contains(artifactOf(Path.of(entry))))
                .toList());
    }

    private static void collect(String id, Set<String> artifacts) {
        if (artifacts.add(id)) {
            DEPENDENCIES.get(id).forEach(dependency -> collect(dependency, artifacts));
        }
    }

    /** The same place in {@code artifact/version/file.jar} and in {@code module/target/classes}. */
    private static String artifactOf(Path entry) {
        Path artifact = entry.getParent().getParent();
        return idOf(artifact.getParent().toString(), artifact.getFileName().toString());
    }

    /**
     * Alibaba has a {@code sentinel-core} too, so its artifacts are known as {@code csp:artifact}. Gateway's starter is
     * known by its present name on every line.
     */
    private static String idOf(String group, String artifact) {
        if (artifact.equals("spring-cloud-starter-gateway")) {
            return "spring-cloud-starter-gateway-server-webflux";
        }
        return group.matches(".*com.alibaba.csp") ? "csp:" + artifact : artifact;
    }

    ClassPath plus(Path directory) {
        return new ClassPath(
                Stream.concat(Stream.of(directory.toString()), entries.stream()).toList());
    }

    /** Runs a JVM to its successful end, and returns what it printed. */
    String java(Path directory, String... arguments) throws IOException, InterruptedException {
        return java(List.of(), 0, directory, arguments);
    }

    /** The same for a JVM that is started through {@code launcher}, and must end with {@code status}. */
    String java(List<String> launcher, int status, Path directory, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + directory));
        command.addAll(List.of(arguments));
        Path log = Files.createTempFile(directory, "java", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("CLASSPATH", toString());
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(2, TimeUnit.MINUTES);
            String output = Files.readString(log);
            assertThat(ended && process.exitValue() == status)
                    .withFailMessage("The JVM did not end as it should:%n%s", output)
                    .isTrue();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    @Override
    public String toString() {
        return String.join(File.pathSeparator, entries);
    }
}
