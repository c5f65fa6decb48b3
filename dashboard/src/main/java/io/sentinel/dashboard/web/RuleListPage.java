package io.sentinel.dashboard.web;

import io.sentinel.dashboard.rules.Edit;
import io.sentinel.dashboard.rules.InstanceRules;
import io.sentinel.dashboard.rules.RuleConflictException;
import io.sentinel.dashboard.rules.RuleStore;
import io.sentinel.dashboard.rules.SavedRules;
import io.sentinel.dashboard.web.RuleEditor.Place;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.security.Principal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** An application's rules of one type, from every tier. */
@Controller
class RuleListPage {

    private static final int MAX_ROWS = 500;

    private final RuleStore store;
    private final InstanceRules instanceRules;
    private final RuleEditor editor;
    private final RuleWarnings warnings;
    private final Words words;

    RuleListPage(RuleStore store, InstanceRules instanceRules, RuleEditor editor, RuleWarnings warnings, Words words) {
        this.warnings = warnings;
        this.store = store;
        this.instanceRules = instanceRules;
        this.editor = editor;
        this.words = words;
    }

    record Tab(String key, int rules) {}

    record Row(int index, RuleSummary rule, List<RuleWarnings.Shown> warnings) {}

    record LowerRow(RuleSummary rule, InstanceRules.Sourced<?> from, List<RuleWarnings.Shown> warnings) {}

    /** Goes to the list, with the message {@code notice.<notice>} on top. */
    static String redirect(String app, RuleType<?> type, String notice, RedirectAttributes redirect) {
        redirect.addAttribute("app", app).addAttribute("type", type.key()).addFlashAttribute("notice", notice);
        return "redirect:/app/rules";
    }

    @GetMapping("/app/rules")
    <R extends Rule> String list(
            @RequestParam String app,
            @RequestParam(defaultValue = "flow") RuleType<R> type,
            Filter filter,
            Model model) {
        SavedRules<R> saved = store.get(app, type);
        List<Integer> matches = IntStream.range(0, saved.rules().size())
                .filter(index -> filter.matches(saved.rules().get(index).subject()))
                .boxed()
                .toList();
        List<InstanceRules.Sourced<R>> lower = instanceRules.lowerTiers(app, type).stream()
                .filter(each -> filter.matches(each.rule().subject()))
                .toList();
        // Just after they are saved here, instances still report them as kept.
        List<R> kept = instanceRules.kept(app, type);
        Function<Rule, List<RuleWarnings.Shown>> judge = warnings.in(app);
        model.addAttribute("type", type.key())
                .addAttribute("saved", saved)
                .addAttribute(
                        "tabs",
                        RuleType.values().stream().map(each -> tab(app, each)).toList())
                .addAttribute("kept", RuleSummary.of(kept.equals(saved.rules()) ? List.of() : kept, words))
                .addAttribute("more", Math.max(0, matches.size() - MAX_ROWS) + Math.max(0, lower.size() - MAX_ROWS))
                .addAttribute(
                        "rows",
                        matches.stream()
                                .limit(MAX_ROWS)
                                .map(index -> new Row(
                                        index,
                                        RuleSummary.of(saved.rules().get(index), words),
                                        judge.apply(saved.rules().get(index))))
                                .toList())
                .addAttribute(
                        "lower",
                        lower.stream()
                                .limit(MAX_ROWS)
                                .map(each -> new LowerRow(
                                        RuleSummary.of(each.rule(), words), each, judge.apply(each.rule())))
                                .toList());
        return "rules";
    }

    private Tab tab(String app, RuleType<?> type) {
        return new Tab(
                type.key(),
                store.get(app, type).rules().size()
                        + instanceRules.lowerTiers(app, type).size());
    }

    @PostMapping("/app/rules/delete")
    String delete(
            @RequestParam String app,
            @RequestParam RuleType<?> type,
            @RequestParam long version,
            @RequestParam int index,
            Principal user,
            RedirectAttributes redirect) {
        boolean deleted = editor.put(new Place(app, type, version, index), null, user.getName(), "");
        return redirect(app, type, deleted ? "deleted" : "stale", redirect);
    }

    /** Saves the rules that instances still enforce from another database. */
    @PostMapping("/app/rules/adopt")
    <R extends Rule> String adopt(
            @RequestParam String app,
            @RequestParam RuleType<R> type,
            @RequestParam long version,
            Principal user,
            RedirectAttributes redirect) {
        List<R> kept = instanceRules.kept(app, type);
        if (kept.isEmpty()) {
            return redirect(app, type, "stale", redirect);
        }
        try {
            store.save(app, type, kept, new Edit(user.getName(), version, words.get("kept.note")));
            return redirect(app, type, "saved", redirect);
        } catch (RuleConflictException e) {
            return redirect(app, type, "stale", redirect);
        }
    }
}
