package io.sentinel.spring.observe;

import io.sentinel.Sentinel;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.RuleWarning;
import io.sentinel.spi.SentinelListener;
import io.sentinel.spring.observe.KnownResources.Kind;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Finds the fields of rules that do nothing in this application, such as {@code paramIdx} on a web route. */
final class WarningCheck implements SentinelListener {
    private final Sentinel sentinel;
    private final Iterable<KnownResources> listers;
    private final AtomicBoolean due = new AtomicBoolean(true);

    /** Only one task at a time uses this. */
    private Set<String> logged = Set.of();

    WarningCheck(Sentinel sentinel, Iterable<KnownResources> listers) {
        this.sentinel = sentinel;
        this.listers = listers;
    }

    /** Listing a gateway's routes may block, so the thread that loads rules only asks for a check. */
    @Override
    public void onRulesChanged(RuleType<?> type, RuleOwner owner) {
        due.set(true);
    }

    /** Logs what a change of rules has brought. The engine itself logs what a rule shows without the application. */
    void tick() {
        if (!due.getAndSet(false)) {
            return;
        }
        Application application = new Application();
        List<String> all = rules().flatMap(rule ->
                        rule.warningsIn(application).stream().map(warning -> new Finding(rule, warning).message()))
                .toList();
        List<String> fresh =
                all.stream().filter(message -> !logged.contains(message)).toList();
        logged = Set.copyOf(all);
        if (!fresh.isEmpty()) {
            Logs.LOG.log(
                    Level.WARNING,
                    "Rules that do nothing in this application: " + Logs.list(fresh, message -> message));
        }
    }

    /** Every warning of every rule in force. */
    List<Finding> findings() {
        Application application = new Application();
        return rules().flatMap(rule -> Stream.concat(rule.warnings().stream(), rule.warningsIn(application).stream())
                        .map(warning -> new Finding(rule, warning)))
                .toList();
    }

    private Stream<Rule> rules() {
        return RuleType.values().stream().flatMap(type -> sentinel.rules().inForce(type).stream());
    }

    record Finding(Rule rule, RuleWarning warning) {

        String message() {
            return rule.type() + " rule" + (rule.subject().isEmpty() ? "" : " on " + Logs.quoted(rule.subject()))
                    + rule.source()
                            .map(owner -> " from " + Logs.quoted(owner.name()))
                            .orElse("") + ": " + warning;
        }
    }

    /** The application at one moment. Its resources are listed only if a rule needs them. */
    private final class Application implements RuleWarning.Application {
        private @Nullable Map<String, Kind> kinds;

        @Override
        public boolean isGateway() {
            return StreamSupport.stream(listers.spliterator(), false)
                    .anyMatch(lister -> lister.kind() == Kind.GATEWAY_ROUTE);
        }

        @Override
        public boolean isWebRoute(String resource) {
            return kindOf(resource) == Kind.WEB_ROUTE || kindOf(resource) == Kind.GATEWAY_ROUTE;
        }

        @Override
        public boolean isMethod(String resource) {
            return kindOf(resource) == Kind.METHOD;
        }

        private Kind kindOf(String resource) {
            if (kinds == null) {
                kinds = list();
            }
            return kinds.getOrDefault(resource, Kind.OTHER);
        }

        /** A name that is both a route and a method has arguments on some calls and a request on others. */
        private Map<String, Kind> list() {
            Map<String, Kind> all = new HashMap<>();
            for (KnownResources lister : listers) {
                try {
                    lister.names()
                            .forEach(name ->
                                    all.merge(name, lister.kind(), (one, other) -> one == other ? one : Kind.OTHER));
                } catch (RuntimeException | LinkageError fault) {
                    // The check for rules that match nothing asks the same lister, and reports this.
                }
            }
            return all;
        }
    }
}
