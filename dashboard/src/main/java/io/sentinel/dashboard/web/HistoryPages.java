package io.sentinel.dashboard.web;

import io.sentinel.dashboard.rules.Change;
import io.sentinel.dashboard.rules.Diff;
import io.sentinel.dashboard.rules.Edit;
import io.sentinel.dashboard.rules.RuleConflictException;
import io.sentinel.dashboard.rules.RuleHistory;
import io.sentinel.dashboard.rules.RuleStore;
import io.sentinel.dashboard.rules.SavedRules;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Who changed what, and the way back. */
@Controller
class HistoryPages {

    private static final int PAGE_SIZE = 20;

    private final RuleStore store;
    private final RuleHistory history;
    private final Changes changes;
    private final Words words;

    HistoryPages(RuleStore store, RuleHistory history, Changes changes, Words words) {
        this.changes = changes;
        this.store = store;
        this.history = history;
        this.words = words;
    }

    record Entry(Change change, Changes.Lines lines, List<Diff.RuleDiff> fields) {}

    @GetMapping("/app/history")
    String history(@RequestParam String app, @RequestParam @Nullable Long before, Model model) {
        List<Change> page = history.changes(app, before == null ? Long.MAX_VALUE : before, PAGE_SIZE + 1);
        model.addAttribute(
                        "entries",
                        page.stream()
                                .limit(PAGE_SIZE)
                                .map(change -> entry(app, change))
                                .toList())
                .addAttribute(
                        "older",
                        page.size() > PAGE_SIZE ? page.get(PAGE_SIZE - 1).version() : null);
        return "history";
    }

    private Entry entry(String app, Change change) {
        RuleType<?> type = RuleType.of(change.type());
        return new Entry(
                change,
                changes.between(
                        store.at(app, type, change.version() - 1).rules(),
                        store.at(app, type, change.version()).rules()),
                history.diff(app, change.version()).rules().stream()
                        .limit(Changes.MAX_LINES)
                        .toList());
    }

    /** Shows all that a rollback would change, which includes undoing later changes of the same type. */
    @GetMapping("/app/history/rollback")
    String review(@RequestParam String app, @RequestParam RuleType<?> type, @RequestParam long to, Model model) {
        SavedRules<?> current = store.get(app, type);
        List<? extends Rule> earlier = store.at(app, type, to).rules();
        model.addAttribute("type", type.key())
                .addAttribute("to", to)
                .addAttribute("version", current.version())
                .addAttribute("lines", changes.between(current.rules(), earlier))
                .addAttribute("effects", changes.ofDocument(app, type, earlier));
        return "rollback";
    }

    @PostMapping("/app/history/rollback")
    String rollBack(
            @RequestParam String app,
            @RequestParam RuleType<?> type,
            @RequestParam long to,
            @RequestParam long version,
            Principal user,
            RedirectAttributes redirect) {
        try {
            Edit edit = new Edit(user.getName(), version, words.get("rollback.note", to));
            boolean changed = store.rollBack(app, type, to, edit).version() != version;
            return RuleListPage.redirect(app, type, changed ? "rolledBack" : "unchanged", redirect);
        } catch (RuleConflictException e) {
            redirect.addAttribute("app", app)
                    .addAttribute("type", type.key())
                    .addAttribute("to", to)
                    .addFlashAttribute("notice", "stale");
            return "redirect:/app/history/rollback";
        }
    }
}
