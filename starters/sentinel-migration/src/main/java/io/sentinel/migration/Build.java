package io.sentinel.migration;

import io.sentinel.migration.DependencyList.Role;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openrewrite.ExecutionContext;
import org.openrewrite.Tree;
import org.openrewrite.TreeVisitor;
import org.openrewrite.java.tree.JavaSourceFile;
import org.openrewrite.maven.MavenIsoVisitor;
import org.openrewrite.maven.tree.MavenResolutionResult;
import org.openrewrite.xml.tree.Xml;

/** What the change of one POM must know about all the modules of the build. */
final class Build {

    private static final Pattern PROPERTY = Pattern.compile("\\$\\{([^}]+)}");

    private final Set<Path> poms = new HashSet<>();
    private final List<MavenResolutionResult> declaringAlibaba = new ArrayList<>();
    private final ImportedLibraries libraries = new ImportedLibraries();
    private final Set<String> propertiesOfAlibaba = new HashSet<>();
    private final Set<String> propertiesOfOthers = new HashSet<>();

    TreeVisitor<?, ExecutionContext> scanner() {
        return new TreeVisitor<Tree, ExecutionContext>() {
            @Override
            public @Nullable Tree visit(@Nullable Tree tree, ExecutionContext ctx) {
                if (tree instanceof JavaSourceFile file) {
                    libraries.addSource(file);
                } else if (tree instanceof Xml.Document document) {
                    new PomScanner().visit(document, ctx);
                }
                return tree;
            }
        };
    }

    /** The libraries that the module needs, and that go with Alibaba's artifacts. */
    List<ImportedLibraries.Lost> lostBy(MavenResolutionResult module) {
        return declaresAlibaba() ? libraries.lostBy(path(module), module) : List.of();
    }

    boolean declaresAlibaba() {
        return !declaringAlibaba.isEmpty();
    }

    /** Whether {@code pom} is the build's topmost parent of a module that gets our artifacts, or that module itself. */
    boolean needsBom(MavenResolutionResult pom) {
        return declaringAlibaba.stream().anyMatch(module -> path(top(module)).equals(path(pom)));
    }

    /** Whether the property served Alibaba's artifacts alone. One of another name may also serve an outside parent. */
    boolean isObsolete(String property) {
        return property.matches("(?i).*(sentinel|csp).*")
                && propertiesOfAlibaba.contains(property)
                && !propertiesOfOthers.contains(property);
    }

    private MavenResolutionResult top(MavenResolutionResult module) {
        MavenResolutionResult parent = module.getParent();
        return parent != null && poms.contains(path(parent)) ? top(parent) : module;
    }

    private static Path path(MavenResolutionResult pom) {
        Path path = pom.getPom().getRequested().getSourcePath();
        return path == null ? Path.of("") : path;
    }

    private final class PomScanner extends MavenIsoVisitor<ExecutionContext> {

        @Override
        public Xml.Document visitDocument(Xml.Document document, ExecutionContext ctx) {
            poms.add(path(getResolutionResult()));
            libraries.addModule(path(getResolutionResult()), getResolutionResult());
            return super.visitDocument(document, ctx);
        }

        @Override
        public Xml.Tag visitTag(Xml.Tag tag, ExecutionContext ctx) {
            Role role = tag.getName().equals("dependency") ? Role.of(getCursor().getParentTreeCursor()) : Role.OTHER;
            if (role != Role.OTHER
                    && Swap.appliesTo(
                            Declaration.of(tag, getResolutionResult().getPom()).artifact())) {
                if (role == Role.DECLARES) {
                    declaringAlibaba.add(getResolutionResult());
                }
                noteProperties(tag.print(getCursor()), propertiesOfAlibaba);
                return tag;
            }
            return super.visitTag(tag, ctx);
        }

        @Override
        public Xml.CharData visitCharData(Xml.CharData text, ExecutionContext ctx) {
            noteProperties(text.getText(), propertiesOfOthers);
            return text;
        }

        private static void noteProperties(String text, Set<String> into) {
            PROPERTY.matcher(text).results().forEach(reference -> into.add(reference.group(1)));
        }
    }
}
