package io.sentinel.migration;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.openrewrite.Cursor;
import org.openrewrite.ExecutionContext;
import org.openrewrite.SourceFile;
import org.openrewrite.internal.ListUtils;
import org.openrewrite.java.JavaIsoVisitor;
import org.openrewrite.java.tree.Comment;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaSourceFile;
import org.openrewrite.java.tree.Statement;
import org.openrewrite.java.tree.TextComment;
import org.openrewrite.marker.Markers;

/** A visitor that leaves comments above imports, declarations and statements. A comment that is there is not repeated. */
abstract class Marking extends JavaIsoVisitor<ExecutionContext> {

    private static final String NOTES = "notes";

    static String lineBreak(SourceFile file) {
        return file.printAll().contains("\r\n") ? "\r\n" : "\n";
    }

    /** Comments on the statement that is being visited. */
    final void mark(String note) {
        mark(getCursor(), note);
    }

    /** Comments on the statement that holds {@code place}, which is being visited or encloses what is. */
    static void mark(Cursor place, String note) {
        Cursor line = place;
        while (!(line.getValue() instanceof JavaSourceFile) && !startsALine(line)) {
            line = line.getParentTreeCursor();
        }
        line.computeMessageIfAbsent(NOTES, key -> new LinkedHashSet<String>()).add(" " + Counterparts.TODO + note);
    }

    private static boolean startsALine(Cursor cursor) {
        Object parent = cursor.getParentTreeCursor().getValue();
        return cursor.getValue() instanceof J tree
                && (parent instanceof JavaSourceFile
                        || ((parent instanceof J.Block || parent instanceof J.Case)
                                && tree instanceof Statement
                                && tree.getPrefix().getWhitespace().contains("\n")));
    }

    @Override
    public final J postVisit(J tree, ExecutionContext ctx) {
        Set<String> notes = getCursor().pollMessage(NOTES);
        if (notes == null) {
            return tree;
        }
        String nextLine = lineBreak(getCursor().firstEnclosingOrThrow(SourceFile.class))
                + tree.getPrefix().getIndent();
        // In a file without a package, the comments above the first line are parsed as the file's.
        List<Comment> present = new ArrayList<>(tree.getComments());
        if (getCursor().getParentTreeCursor().getValue() instanceof JavaSourceFile file) {
            present.addAll(file.getComments());
        }
        J marked = tree;
        for (String note : notes) {
            if (present.stream()
                    .noneMatch(comment -> comment instanceof TextComment text
                            && text.getText().equals(note))) {
                marked = marked.withComments(
                        ListUtils.concat(marked.getComments(), new TextComment(false, note, nextLine, Markers.EMPTY)));
            }
        }
        return marked;
    }
}
