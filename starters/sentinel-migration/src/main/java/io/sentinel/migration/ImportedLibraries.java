package io.sentinel.migration;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaSourceFile;
import org.openrewrite.maven.tree.MavenResolutionResult;
import org.openrewrite.maven.tree.ResolvedDependency;
import org.openrewrite.maven.tree.Scope;

/** The libraries that Alibaba's artifacts bring and ours do not, and which modules of a build would miss them. */
final class ImportedLibraries {

    /** A library that a module must now declare, at the version that it had. */
    record Lost(Declaration declaration, String version) {}

    /** By the start of their imports. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "com.alibaba.fastjson.", "com.alibaba:fastjson",
            "com.alibaba.fastjson2.", "com.alibaba.fastjson2:fastjson2",
            "com.alibaba.cloud.commons.", "com.alibaba.cloud:spring-cloud-alibaba-commons",
            "org.apache.curator.", "org.apache.curator:curator-recipes",
            "org.aspectj.", "org.aspectj:aspectjweaver",
            "org.springframework.cloud.client.", "org.springframework.cloud:spring-cloud-commons");

    private final Map<Path, Set<String>> bySource = new HashMap<>();
    private final Map<Path, MavenResolutionResult> byPom = new HashMap<>();

    void addSource(JavaSourceFile file) {
        for (J.Import each : file.getImports()) {
            String name = Imports.dotted(each.getQualid());
            LIBRARIES.forEach((start, library) -> {
                if (name.startsWith(start)) {
                    bySource.computeIfAbsent(file.getSourcePath(), unused -> new TreeSet<>())
                            .add(library);
                }
            });
        }
    }

    void addModule(Path pom, MavenResolutionResult module) {
        byPom.put(pom, module);
    }

    /** Those that the module needs and has only through Alibaba's artifacts, whichever POM declares these. */
    List<Lost> lostBy(Path pom, MavenResolutionResult module) {
        Set<String> needed = importedBy(pom);
        // A module that compiles against a library as provided or optional leaves it to its users to bring it.
        byPom.forEach((otherPom, other) -> {
            if (isUsedBy(other, module)) {
                importedBy(otherPom).stream()
                        .filter(library -> !passesOn(other, library))
                        .forEach(needed::add);
            }
        });
        List<Lost> lost = new ArrayList<>();
        for (String library : needed) {
            Lost each = loss(module, library);
            if (each != null) {
                lost.add(each);
            }
        }
        return lost;
    }

    private Set<String> importedBy(Path pom) {
        Set<String> imported = new TreeSet<>();
        bySource.forEach((source, libraries) -> {
            if (pom.equals(nearestPom(source))) {
                imported.addAll(libraries);
            }
        });
        return imported;
    }

    private @Nullable Path nearestPom(Path source) {
        return byPom.keySet().stream()
                .filter(pom -> pom.getParent() == null || source.startsWith(pom.getParent()))
                .max(Comparator.comparingInt(Path::getNameCount))
                .orElse(null);
    }

    private static boolean isUsedBy(MavenResolutionResult module, MavenResolutionResult user) {
        return !user.findDependencies(
                        module.getPom().getGroupId(), module.getPom().getArtifactId(), null)
                .isEmpty();
    }

    private static boolean passesOn(MavenResolutionResult module, String library) {
        return direct(module, Scope.Runtime).stream()
                .anyMatch(direct -> !isOptional(direct) && find(direct, library, true, visited()) != null);
    }

    private static @Nullable Lost loss(MavenResolutionResult module, String library) {
        for (Scope scope : List.of(Scope.Compile, Scope.Provided, Scope.Test)) {
            Lost lost = null;
            for (ResolvedDependency direct : direct(module, scope)) {
                if (find(direct, library, false, visited()) != null) {
                    return null;
                }
                ResolvedDependency found = find(direct, library, true, visited());
                if (found != null && (lost == null || lost.declaration().optional())) {
                    lost = new Lost(new Declaration(library, scope, isOptional(direct)), found.getVersion());
                }
            }
            if (lost != null) {
                return lost;
            }
        }
        return null;
    }

    private static List<ResolvedDependency> direct(MavenResolutionResult module, Scope scope) {
        return module.getDependencies().getOrDefault(scope, List.of()).stream()
                .filter(ResolvedDependency::isDirect)
                .toList();
    }

    private static boolean isOptional(ResolvedDependency dependency) {
        return Boolean.TRUE.equals(dependency.getOptional());
    }

    private static Set<ResolvedDependency> visited() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    private static @Nullable ResolvedDependency find(
            ResolvedDependency from, String library, boolean throughAlibaba, Set<ResolvedDependency> visited) {
        String artifact = from.getGroupId() + ":" + from.getArtifactId();
        if (artifact.equals(library)) {
            return from;
        }
        if (visited.add(from) && (throughAlibaba || !Swap.appliesTo(artifact))) {
            for (ResolvedDependency next : from.getDependencies()) {
                ResolvedDependency found = find(next, library, throughAlibaba, visited);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }
}
