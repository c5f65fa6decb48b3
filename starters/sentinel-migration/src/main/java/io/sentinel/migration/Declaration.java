package io.sentinel.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openrewrite.Tree;
import org.openrewrite.maven.tree.ResolvedPom;
import org.openrewrite.maven.tree.Scope;
import org.openrewrite.xml.tree.Xml;

/**
 * One {@code <dependency>} of a POM.
 *
 * @param artifact {@code group:artifact}
 */
record Declaration(String artifact, Scope scope, boolean optional) {

    private static final String CORE = Swap.OUR_GROUP + ":sentinel-core";

    static Declaration of(Xml.Tag tag, ResolvedPom pom) {
        String group = value(tag, "groupId", pom);
        String artifact = value(tag, "artifactId", pom);
        String scope = value(tag, "scope", pom);
        return new Declaration(
                group + ":" + artifact,
                scope.isEmpty()
                        ? Objects.requireNonNullElse(pom.getManagedScope(group, artifact, null, null), Scope.Compile)
                        : Scope.fromName(scope),
                Boolean.parseBoolean(value(tag, "optional", pom)));
    }

    private static String value(Xml.Tag tag, String child, ResolvedPom pom) {
        return tag.getChildValue(child).map(pom::getValue).orElse("").strip();
    }

    String groupId() {
        return artifact.substring(0, artifact.indexOf(':'));
    }

    String artifactId() {
        return artifact.substring(artifact.indexOf(':') + 1);
    }

    Declaration withArtifact(String other) {
        return new Declaration(other, scope, optional);
    }

    boolean isManagedIn(ResolvedPom pom) {
        return pom.getManagedVersion(groupId(), artifactId(), null, null) != null;
    }

    /** One declaration of an artifact that is wanted twice, seen wherever either would be. */
    Declaration merge(Declaration other) {
        Scope both = reaches(other.scope) ? scope : other.reaches(scope) ? other.scope : Scope.Compile;
        return new Declaration(artifact, both, optional && other.optional);
    }

    /** Whether this is another artifact that brings {@code other} wherever that is wanted. Starters stand side by side. */
    boolean brings(Declaration other) {
        return !artifact.equals(other.artifact)
                && dependsOn(other.artifact)
                && reaches(other.scope)
                && (!optional || other.optional);
    }

    private boolean dependsOn(String other) {
        if (!groupId().equals(Swap.OUR_GROUP) || !other.startsWith(Swap.OUR_GROUP + ":")) {
            return false;
        }
        return other.equals(CORE) || (artifact.endsWith("-starter") && !other.endsWith("-starter"));
    }

    private boolean reaches(Scope other) {
        return scope == other || scope == Scope.Compile || other == Scope.Test;
    }

    /** Written with the indentation of {@code model}. */
    Xml.Tag toTag(Xml.Tag model, @Nullable String version) {
        String indent = model.getChildren().get(0).getPrefix();
        return model.withId(Tree.randomId())
                .withContent(lines(version).stream()
                        .map(line -> Xml.Tag.build(line).withPrefix(indent))
                        .toList());
    }

    /** The children of its tag. */
    List<String> lines(@Nullable String version) {
        List<String> lines = new ArrayList<>(
                List.of("<groupId>" + groupId() + "</groupId>", "<artifactId>" + artifactId() + "</artifactId>"));
        if (version != null) {
            lines.add("<version>" + version + "</version>");
        }
        if (scope != Scope.Compile) {
            lines.add("<scope>" + scope.name().toLowerCase(Locale.ROOT) + "</scope>");
        }
        if (optional) {
            lines.add("<optional>true</optional>");
        }
        return lines;
    }
}
