package io.sentinel.internal.rules;

import io.sentinel.internal.FaultLog;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Names the fields that do not do what they seem to say, in one line for each load that brings new ones. */
public final class WarningLog {
    private static final int MOST_SHOWN = 10;

    private WarningLog() {}

    public static void logNew(RuleOwner owner, List<? extends Rule> before, List<? extends Rule> after) {
        Set<String> fresh = warningsOf(after);
        if (!fresh.isEmpty()) {
            fresh.removeAll(warningsOf(before));
        }
        if (!fresh.isEmpty()) {
            String more = fresh.size() > MOST_SHOWN ? "; and " + (fresh.size() - MOST_SHOWN) + " more" : "";
            String text = "Rules from " + owner + " do not do what they seem to say: "
                    + fresh.stream().limit(MOST_SHOWN).collect(Collectors.joining("; ")) + more;
            FaultLog.LOG.log(Level.WARNING, text.replaceAll("\\R|\\p{Cc}", " "));
        }
    }

    private static Set<String> warningsOf(List<? extends Rule> rules) {
        Set<String> lines = new LinkedHashSet<>();
        for (Rule rule : rules) {
            String subject = rule.subject().isEmpty() ? "" : " (" + rule.subject() + ")";
            rule.warnings().forEach(warning -> lines.add(rule.type() + " rule" + subject + ": " + warning));
        }
        return lines;
    }
}
