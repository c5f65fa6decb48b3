package io.sentinel.dashboard.web;

import io.sentinel.dashboard.metrics.Metrics;
import io.sentinel.dashboard.metrics.ResourceTraffic;
import io.sentinel.dashboard.rules.InstanceRules;
import io.sentinel.dashboard.rules.RatePreview;
import io.sentinel.dashboard.rules.RuleHistory;
import io.sentinel.dashboard.rules.RuleStore;
import io.sentinel.dashboard.rules.SavedRules;
import io.sentinel.dashboard.web.RuleEditor.Place;
import io.sentinel.metric.Statistics;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import java.security.Principal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The form for one rule. Whatever keeps it from being saved, it comes back with all that was typed. */
@Controller
class RuleFormPage {

    private static final int MAX_SUGGESTIONS = 500;

    private final RuleStore store;
    private final RuleEditor editor;
    private final RuleHistory history;
    private final InstanceRules instanceRules;
    private final RatePreview ratePreview;
    private final Metrics metrics;
    private final RuleWarnings warnings;
    private final Changes changes;
    private final Words words;

    RuleFormPage(
            RuleStore store,
            RuleEditor editor,
            RuleHistory history,
            InstanceRules instanceRules,
            RatePreview ratePreview,
            Metrics metrics,
            RuleWarnings warnings,
            Changes changes,
            Words words) {
        this.changes = changes;
        this.warnings = warnings;
        this.store = store;
        this.editor = editor;
        this.history = history;
        this.instanceRules = instanceRules;
        this.ratePreview = ratePreview;
        this.metrics = metrics;
        this.words = words;
    }

    /** @param override the hash code of the lower tier's rule to start from */
    @GetMapping("/app/rules/new")
    ModelAndView create(
            @RequestParam String app,
            @RequestParam RuleType<?> type,
            @RequestParam(defaultValue = "") String resource,
            @RequestParam @Nullable Integer override) {
        RuleForm form = override == null
                ? RuleForm.blank(type, resource)
                : instanceRules.lowerTiers(app, type).stream()
                        .filter(lower -> lower.rule().hashCode() == override)
                        .map(lower -> RuleForm.of(lower.rule()))
                        .findFirst()
                        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
        return page(new Place(app, type, store.get(app, type).version(), null), form, List.of(), "");
    }

    @GetMapping("/app/rules/edit")
    ModelAndView edit(Place place) {
        Rule rule = editor.find(place);
        return page(place, rule == null ? RuleForm.blank(place.type(), "") : RuleForm.of(rule), List.of(), "");
    }

    @PostMapping("/app/rules/edit")
    ModelAndView save(
            Place place,
            @RequestParam Map<String, String> fields,
            @RequestParam(defaultValue = "") String note,
            Principal user,
            RedirectAttributes redirect) {
        Rule original = editor.find(place);
        RuleForm form = RuleForm.submitted(place.type(), fields);
        RuleForm.Reading reading = form.read(original);
        Rule rule = reading.rule();
        if (rule == null) {
            return page(place, form, reading.faults(), note);
        }
        try {
            return editor.put(place, rule, user.getName(), note)
                    ? new ModelAndView(RuleListPage.redirect(place.app(), place.type(), "saved", redirect))
                    : conflict(place, original, rule, form, note);
        } catch (InvalidRulesException e) {
            return page(place, form, e.faults().stream().map(Fault::parse).toList(), note);
        }
    }

    /** Shows the rules that the author's could replace: the one that was being edited, and those that are new since. */
    private ModelAndView conflict(Place place, @Nullable Rule original, Rule rule, RuleForm form, String note) {
        Set<String> subjects = RuleEditor.subjects(original, rule);
        Set<Rule> unrelated = new HashSet<>(
                store.at(place.app(), place.type(), place.version()).rules());
        unrelated.remove(original);
        SavedRules<?> current = store.get(place.app(), place.type());
        List<RuleListPage.Row> theirs = IntStream.range(0, current.rules().size())
                .filter(index -> subjects.contains(current.rules().get(index).subject()))
                .filter(index -> !unrelated.contains(current.rules().get(index)))
                .mapToObj(index -> new RuleListPage.Row(
                        index, RuleSummary.of(current.rules().get(index), words), List.of()))
                .toList();
        ModelAndView page = page(new Place(place.app(), place.type(), current.version(), null), form, List.of(), note)
                .addObject("theirs", theirs)
                .addObject(
                        "conflict", history.diff(place.app(), current.version()).change());
        page.setStatus(HttpStatus.CONFLICT);
        return page;
    }

    @PostMapping("/app/rules/preview")
    ModelAndView preview(Place place, @RequestParam Map<String, String> fields) {
        String app = place.app();
        Rule rule = RuleForm.submitted(place.type(), fields).read(null).rule();
        ModelAndView page = new ModelAndView("preview");
        if (rule != null) {
            page.addObject("rule", RuleSummary.of(rule, words));
            page.addObject("warnings", warnings.in(app).apply(rule));
            Rule original = editor.find(place);
            List<Rule> others = new ArrayList<>(store.get(app, place.type()).rules());
            List<Rule> outgoing = original != null && others.remove(original) ? List.of(original) : List.of();
            page.addObject("effects", changes.ofRule(app, rule, outgoing, others));
            ratePreview.estimate(app, rule).ifPresent(estimate -> page.addObject("estimate", estimate));
        }
        return page;
    }

    private ModelAndView page(Place place, RuleForm form, List<Fault> faults, String note) {
        Rule meant = form.read(null).rule();
        FormView view = new FormView(
                form,
                faults,
                meant == null ? List.of() : warnings.in(place.app()).apply(meant),
                words);
        List<String> suggestions = metrics.resources(place.app(), null).stream()
                .map(ResourceTraffic::resource)
                .filter(name -> !name.equals(Statistics.TOTAL_INBOUND) && !name.equals(Statistics.OVERFLOW))
                .limit(MAX_SUGGESTIONS)
                .toList();
        return new ModelAndView("rule-form", faults.isEmpty() ? HttpStatus.OK : HttpStatus.BAD_REQUEST)
                .addObject("type", place.type().key())
                .addObject("place", place)
                .addObject("sections", view.sections())
                .addObject("faulty", !faults.isEmpty())
                .addObject("otherFaults", view.otherFaults())
                .addObject("otherWarnings", view.otherWarnings())
                .addObject("note", note)
                .addObject("suggestions", suggestions)
                .addObject("kept", instanceRules.kept(place.app(), place.type()).size());
    }
}
