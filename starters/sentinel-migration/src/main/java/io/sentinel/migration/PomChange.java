package io.sentinel.migration;

import io.sentinel.migration.DependencyList.Role;
import java.util.List;
import java.util.Objects;
import org.openrewrite.ExecutionContext;
import org.openrewrite.TreeVisitor;
import org.openrewrite.internal.ListUtils;
import org.openrewrite.maven.MavenIsoVisitor;
import org.openrewrite.maven.MavenTagInsertionComparator;
import org.openrewrite.maven.tree.MavenResolutionResult;
import org.openrewrite.xml.AddToTagVisitor;
import org.openrewrite.xml.ChangeTagContentVisitor;
import org.openrewrite.xml.RemoveContentVisitor;
import org.openrewrite.xml.tree.Content;
import org.openrewrite.xml.tree.Xml;

/** All that changes in one POM. It resolves nothing anew, so it asks no repository about our artifacts. */
final class PomChange extends MavenIsoVisitor<ExecutionContext> {

    private static final String BOM = Swap.OUR_GROUP + ":sentinel-bom";
    private static final String FROM_OUTSIDE = "Alibaba Sentinel comes from a parent or a library outside this build."
            + " Migrate that too, or exclude it there and declare io.sentinel:sentinel-spring-boot-starter.";

    private final Build build;

    PomChange(Build build) {
        this.build = build;
    }

    @Override
    public Xml.Document visitDocument(Xml.Document document, ExecutionContext ctx) {
        MavenResolutionResult module = getResolutionResult();
        Xml.Document changed = build.needsBom(module) ? withBom(document, ctx) : document;
        for (ImportedLibraries.Lost library : build.lostBy(module)) {
            changed = withLibrary(changed, library, ctx);
        }
        if (!build.declaresAlibaba()
                && !module.findDependencies("com.alibaba.csp", "sentinel-core", null)
                        .isEmpty()
                && module.findDependencies(Swap.OUR_GROUP, "*", null).isEmpty()
                && !changed.printAll().contains(FROM_OUTSIDE)) {
            List<Content> content = contentOf(changed.getRoot());
            Content note = DependencyList.comment(content.get(0).getPrefix(), FROM_OUTSIDE);
            changed = changed.withRoot(changed.getRoot().withContent(ListUtils.concat(note, content)));
        }
        return super.visitDocument(changed, ctx);
    }

    @Override
    public Xml.Tag visitTag(Xml.Tag tag, ExecutionContext ctx) {
        if ((isPropertyTag() || isProfilePropertyTag()) && build.isObsolete(tag.getName())) {
            doAfterVisit(new RemoveContentVisitor<>(tag, true, false));
        }
        Role role = Role.of(getCursor());
        if (role == Role.OTHER) {
            return super.visitTag(tag, ctx);
        }
        DependencyList list = new DependencyList(tag, getResolutionResult());
        Xml.Tag changed = role == Role.DECLARES ? list.swapped() : list.withoutAlibaba();
        if (!contentOf(tag).isEmpty() && contentOf(changed).isEmpty()) {
            doAfterVisit(new RemoveContentVisitor<>(changed, true, false));
        }
        return changed;
    }

    private Xml.Document withLibrary(Xml.Document document, ImportedLibraries.Lost library, ExecutionContext ctx) {
        Declaration wanted = library.declaration();
        String version = wanted.isManagedIn(getResolutionResult().getPom()) ? null : library.version();
        Xml.Tag root = document.getRoot();
        Xml.Tag list = root.getChild("dependencies").orElse(null);
        if (list != null && has(list, wanted.artifact())) {
            return document;
        }
        TreeVisitor<?, ExecutionContext> addition;
        String dependency = within("dependency", String.join("\n", wanted.lines(version)));
        if (list == null) {
            addition = new AddToTagVisitor<>(
                    root,
                    Xml.Tag.build(within("dependencies", dependency)),
                    new MavenTagInsertionComparator(contentOf(root)));
        } else if (list.getChildren().isEmpty()) {
            addition = new AddToTagVisitor<>(list, Xml.Tag.build(dependency));
        } else {
            // The other additions are indented as most POMs of the build are, which may not be how this one is.
            Content like = wanted.toTag(list.getChildren().get(0), version);
            addition = new ChangeTagContentVisitor<>(list, ListUtils.concat(contentOf(list), like));
        }
        return (Xml.Document) addition.visitNonNull(document, ctx);
    }

    private boolean has(Xml.Tag list, String artifact) {
        return list.getChildren("dependency").stream()
                .anyMatch(each -> Declaration.of(each, getResolutionResult().getPom())
                        .artifact()
                        .equals(artifact));
    }

    private Xml.Document withBom(Xml.Document document, ExecutionContext ctx) {
        String bom = """
                <dependency>
                <groupId>io.sentinel</groupId>
                <artifactId>sentinel-bom</artifactId>
                <version>%s</version>
                <type>pom</type>
                <scope>import</scope>
                </dependency>""".formatted(DependencyList.VERSIONS.get(BOM));
        Xml.Tag root = document.getRoot();
        Xml.Tag management = root.getChild("dependencyManagement").orElse(null);
        Xml.Tag list =
                management == null ? null : management.getChild("dependencies").orElse(null);
        AddToTagVisitor<ExecutionContext> addition;
        if (list != null) {
            if (has(list, BOM)) {
                return document;
            }
            addition = new AddToTagVisitor<>(list, Xml.Tag.build(bom));
        } else if (management != null) {
            addition = new AddToTagVisitor<>(management, Xml.Tag.build(within("dependencies", bom)));
        } else {
            addition = new AddToTagVisitor<>(
                    root,
                    Xml.Tag.build(within("dependencyManagement", within("dependencies", bom))),
                    new MavenTagInsertionComparator(contentOf(root)));
        }
        return (Xml.Document) addition.visitNonNull(document, ctx);
    }

    private static String within(String tag, String content) {
        return "<" + tag + ">\n" + content + "\n</" + tag + ">";
    }

    private static List<Content> contentOf(Xml.Tag tag) {
        return List.copyOf(Objects.requireNonNullElse(tag.getContent(), List.<Content>of()));
    }
}
