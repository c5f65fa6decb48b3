package io.sentinel.dashboard.web;

import io.sentinel.dashboard.fleet.App;
import io.sentinel.dashboard.fleet.AppInstance;
import io.sentinel.dashboard.fleet.Fleet;
import io.sentinel.dashboard.metrics.CallTrees;
import io.sentinel.dashboard.metrics.Figures;
import io.sentinel.dashboard.metrics.Metrics;
import io.sentinel.dashboard.metrics.ResourceTraffic;
import io.sentinel.dashboard.metrics.Series;
import io.sentinel.metric.Statistics;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** An application's charts and its call tree. */
@Controller
class TrafficPages {

    /** A longer list is cut off, and says that a search finds the rest. */
    private static final int MAX_ROWS = 300;

    /** By the calls that failed or were refused. Resources that tie stay with the busiest first. */
    private static final Comparator<ResourceTraffic> TROUBLE_FIRST = Comparator.comparingDouble(
            each -> -(double) each.lastMinute().failed() - each.lastMinute().refused());

    private final Fleet fleet;
    private final Metrics metrics;
    private final CallTrees trees;
    private final LimitLines limits;

    TrafficPages(Fleet fleet, Metrics metrics, CallTrees trees, LimitLines limits) {
        this.fleet = fleet;
        this.metrics = metrics;
        this.trees = trees;
        this.limits = limits;
    }

    @GetMapping("/app/traffic")
    String traffic(
            @RequestParam String app,
            @RequestParam(defaultValue = "") String resource,
            @RequestParam(defaultValue = "5") int minutes,
            @RequestParam @Nullable Long end,
            Filter filter,
            Model model,
            RedirectAttributes redirect) {
        Window window = new Window(minutes, end, metrics.now());
        List<ResourceTraffic> resources = (window.end() == null
                        ? metrics.resources(app, filter.instance())
                        : metrics.resources(app, filter.instance(), window.from(), window.to()))
                .stream().sorted(TROUBLE_FIRST).toList();
        if (resource.isEmpty() && !resources.isEmpty()) {
            // Named in the address, the resource stays on show when another becomes the busiest.
            redirect.addAttribute("app", app)
                    .addAttribute("resource", resources.get(0).resource());
            if (filter.instance() != null) {
                redirect.addAttribute("instance", filter.instance());
            }
            if (end != null) {
                redirect.addAttribute("minutes", minutes).addAttribute("end", end);
            }
            return "redirect:/app/traffic";
        }
        model.addAttribute("resource", resource)
                .addAttribute("total", Statistics.TOTAL_INBOUND)
                .addAttribute("window", window)
                .addAttribute(
                        "sums",
                        resources.stream()
                                .filter(each -> each.resource().equals(resource))
                                .map(ResourceTraffic::lastMinute)
                                .findFirst()
                                .orElse(Figures.ZERO))
                .addAttribute("lengths", Window.LENGTHS);
        list(
                app,
                filter,
                resources.stream()
                        .filter(each -> filter.matches(each.resource()))
                        .toList(),
                model);
        return "traffic";
    }

    /** @param latest the last complete second, whatever the window */
    record Chart(Series series, Series latest, Map<String, Double> limits) {}

    @GetMapping("/app/traffic/chart")
    @ResponseBody
    Chart chart(
            @RequestParam String app,
            @RequestParam String resource,
            @RequestParam int minutes,
            @RequestParam @Nullable Long end,
            Filter filter) {
        Window window = new Window(minutes, end, metrics.now());
        return new Chart(
                metrics.series(app, filter.instance(), resource, window.from(), window.to()),
                metrics.series(app, filter.instance(), resource, window.now().minusSeconds(1), window.now()),
                limits.of(app, filter.instance(), resource));
    }

    @GetMapping("/app/tree")
    String tree(@RequestParam String app, Filter filter, Model model) {
        List<CallTrees.Row> rows = trees.rows(app, filter.instance());
        model.addAttribute("any", !rows.isEmpty());
        list(app, filter, matchesWithCallers(rows, filter), model);
        return "tree";
    }

    /** Backwards through a depth-first list, the next row that is less deep than a kept one is its caller. */
    static List<CallTrees.Row> matchesWithCallers(List<CallTrees.Row> rows, Filter filter) {
        Deque<CallTrees.Row> kept = new ArrayDeque<>();
        for (int i = rows.size() - 1; i >= 0; i--) {
            CallTrees.Row row = rows.get(i);
            if (filter.matches(row.name())
                    || (!kept.isEmpty() && row.depth() < kept.getFirst().depth())) {
                kept.addFirst(row);
            }
        }
        return List.copyOf(kept);
    }

    private void list(String app, Filter filter, List<?> rows, Model model) {
        App found = fleet.app(app).orElseGet(() -> new App(app, 0, List.of()));
        List<AppInstance> instances = found.instances();
        model.addAttribute("instances", instances)
                .addAttribute("chosen", found.instance(filter.instance()).orElse(null))
                .addAttribute("gateway", instances.stream().anyMatch(AppInstance::gateway))
                .addAttribute("rows", rows.subList(0, Math.min(rows.size(), MAX_ROWS)))
                .addAttribute("more", Math.max(0, rows.size() - MAX_ROWS));
    }
}
