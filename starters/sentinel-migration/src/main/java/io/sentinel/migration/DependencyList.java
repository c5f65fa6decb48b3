package io.sentinel.migration;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.Cursor;
import org.openrewrite.Tree;
import org.openrewrite.marker.Markers;
import org.openrewrite.maven.tree.MavenResolutionResult;
import org.openrewrite.maven.tree.ResolvedDependency;
import org.openrewrite.xml.tree.Content;
import org.openrewrite.xml.tree.Xml;

/** One {@code <dependencies>} of a POM, in which Alibaba's artifacts give way to as few others as will do. */
final class DependencyList {

    /** What a list is for. That of a plugin is none of the application's. */
    enum Role {
        DECLARES,
        MANAGES,
        OTHER;

        static Role of(Cursor list) {
            if (!(list.getValue() instanceof Xml.Tag tag
                    && tag.getName().equals("dependencies")
                    && list.getParentTreeCursor().getValue() instanceof Xml.Tag parent)) {
                return OTHER;
            }
            return switch (parent.getName()) {
                case "project", "profile" -> DECLARES;
                case "dependencyManagement" -> MANAGES;
                default -> OTHER;
            };
        }
    }

    static final Map<String, String> VERSIONS =
            Table.read("versions.txt").stream().collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));

    private static final String BOOT_GROUP = "org.springframework.boot";
    private static final Pattern OLD_BOOT = Pattern.compile("([12]|3\\.[01])\\..*");

    private final Xml.Tag list;
    private final MavenResolutionResult module;
    private final Map<Xml.Tag, Declaration> theirs = new LinkedHashMap<>();
    private final List<Declaration> others = new ArrayList<>();

    DependencyList(Xml.Tag list, MavenResolutionResult module) {
        this.list = list;
        this.module = module;
        for (Xml.Tag tag : list.getChildren("dependency")) {
            Declaration declared = Declaration.of(tag, module.getPom());
            if (!Swap.appliesTo(declared.artifact())) {
                others.add(declared);
            } else {
                theirs.put(tag, declared);
            }
        }
    }

    /** For a list under {@code <dependencyManagement>}, whose job our BOM takes. */
    Xml.Tag withoutAlibaba() {
        return replace(Map.of());
    }

    Xml.Tag swapped() {
        boolean boot = !springBoot().isEmpty()
                || theirs.values().stream().anyMatch(each -> each.groupId().equals("com.alibaba.cloud"));
        Map<String, Declaration> wanted = new LinkedHashMap<>();
        Map<String, Xml.Tag> places = new HashMap<>();
        Map<Xml.Tag, List<Content>> replacements = new HashMap<>();
        theirs.forEach((tag, old) -> {
            Swap swap = Swap.of(old.artifact(), boot);
            for (String artifact : swap.artifacts()) {
                wanted.merge(artifact, old.withArtifact(artifact), Declaration::merge);
                places.putIfAbsent(artifact, tag);
            }
            String note = swap.note();
            replacements.put(tag, new ArrayList<>(note == null ? List.of() : List.of(comment(tag.getPrefix(), note))));
        });
        String tooOld = noteOnOldBoot();
        if (tooOld != null) {
            wanted.keySet().stream()
                    .filter(artifact -> artifact.endsWith("-starter"))
                    .findFirst()
                    .map(places::get)
                    .ifPresent(tag -> replacements
                            .computeIfAbsent(tag, unused -> new ArrayList<>())
                            .add(comment(tag.getPrefix(), tooOld)));
        }
        theirs.keySet()
                .forEach(tag -> wanted.values().stream()
                        .filter(each -> tag.equals(places.get(each.artifact())))
                        .filter(each -> others.stream()
                                .noneMatch(other -> other.artifact().equals(each.artifact())))
                        .filter(each -> Stream.concat(others.stream(), wanted.values().stream())
                                .noneMatch(other -> other.brings(each)))
                        .forEach(each -> replacements
                                .computeIfAbsent(tag, unused -> new ArrayList<>())
                                .add(each.toTag(tag, versionOf(each)))));
        return replace(replacements);
    }

    private List<ResolvedDependency> springBoot() {
        return module.findDependencies(BOOT_GROUP, "spring-boot", null);
    }

    private @Nullable String noteOnOldBoot() {
        String version = springBoot().isEmpty()
                ? module.getPom().getManagedVersion(BOOT_GROUP, "spring-boot", null, null)
                : springBoot().get(0).getVersion();
        return version != null && OLD_BOOT.matcher(version).matches()
                ? "Sentinel's starter needs Spring Boot 3.2 or later, and this module has " + version
                        + ". Upgrade Spring Boot, or the application will not start."
                : null;
    }

    static Xml.Comment comment(String prefix, String note) {
        return new Xml.Comment(Tree.randomId(), prefix, Markers.EMPTY, " " + Counterparts.TODO + note + " ");
    }

    private @Nullable String versionOf(Declaration added) {
        return added.isManagedIn(module.getPom()) ? null : VERSIONS.get(added.artifact());
    }

    private Xml.Tag replace(Map<Xml.Tag, List<Content>> replacements) {
        if (theirs.isEmpty()) {
            return list;
        }
        List<Content> result = new ArrayList<>();
        for (Content content : Objects.requireNonNull(list.getContent())) {
            if (!(content instanceof Xml.Tag tag && theirs.containsKey(tag))) {
                result.add(content);
                continue;
            }
            List<Content> replacement = replacements.getOrDefault(tag, List.of());
            if (replacement.isEmpty() && !result.isEmpty() && isCaption(result.get(result.size() - 1))) {
                result.remove(result.size() - 1);
            }
            result.addAll(replacement);
        }
        return list.withContent(result);
    }

    /** A comment of the user's that would describe the next dependency once its own has gone. */
    private static boolean isCaption(Content content) {
        return content instanceof Xml.Comment comment
                && comment.getPrefix().contains("\n")
                && comment.getText().matches("(?i)[^<\\n]*sentinel[^<\\n]*")
                && !comment.getText().contains(Counterparts.TODO);
    }
}
