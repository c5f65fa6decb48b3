package io.sentinel.envoy;

import io.sentinel.Sentinel;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.RuleOwner;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits in a file, or in the YAML files of a directory, kept in step with the engine's rules. */
final class RuleFiles {

    private static final System.Logger LOG = System.getLogger("io.sentinel");
    private static final RuleOwner OWNER = new RuleOwner("rate-limit files", RuleOwner.Tier.DATA_SOURCE);

    private final Path location;
    private final Sentinel engine;
    private volatile Map<String, Descriptors> domains = Map.of();
    private volatile String problem = "";
    private Map<String, String> loaded = Map.of();
    private Map<String, String> latestRead = Map.of();

    /** Loads at once, and throws {@link InvalidRulesException} if that fails. */
    RuleFiles(Path location, Sentinel engine) {
        this.location = location;
        this.engine = engine;
        load(read());
    }

    @Nullable
    Descriptors domain(String name) {
        return domains.get(name);
    }

    boolean isFaulty() {
        return !problem.isEmpty();
    }

    /**
     * Compares contents and not times, so it also sees the symlink swap of a Kubernetes ConfigMap. A change applies
     * when two reads in a row agree, as a file that is half written can be valid and mean something else.
     */
    void reload() {
        try {
            Map<String, String> files = read();
            boolean settled = files.equals(latestRead);
            latestRead = files;
            if (settled && (!files.equals(loaded) || isFaulty())) {
                load(files);
                problem = "";
                LOG.log(Level.INFO, "The limits in " + location + " were reloaded");
            }
        } catch (InvalidRulesException e) {
            String now = String.join("\n", e.faults());
            if (!now.equals(problem)) {
                LOG.log(Level.WARNING, "The last good limits stay:\n" + now);
            }
            problem = now;
        }
    }

    private void load(Map<String, String> files) {
        Map<String, Descriptors> next = DomainReader.read(files);
        engine.rules()
                .load(
                        OWNER,
                        next.values().stream()
                                .flatMap(Descriptors::limits)
                                .filter(limit -> !limit.isUnlimited())
                                .map(Limit::rule)
                                .toList());
        domains = next;
        loaded = files;
    }

    private Map<String, String> read() {
        Map<String, String> files = new TreeMap<>();
        try (Stream<Path> paths =
                Files.isDirectory(location) ? Files.list(location).filter(RuleFiles::isYaml) : Stream.of(location)) {
            for (Path path : paths.toList()) {
                if (Files.size(path) > Yaml.MAX_BYTES) {
                    throw new IOException(path + " is larger than 16 MB");
                }
                files.put(path.getFileName().toString(), Files.readString(path));
            }
            if (files.isEmpty()) {
                throw new IOException("It holds no .yaml or .yml file");
            }
            return files;
        } catch (IOException e) {
            throw new InvalidRulesException(List.of(location + " cannot be read as UTF-8 text: " + e));
        }
    }

    private static boolean isYaml(Path path) {
        return path.getFileName().toString().matches("(?i)[^.].*\\.ya?ml");
    }
}
