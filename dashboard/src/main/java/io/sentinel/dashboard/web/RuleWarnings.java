package io.sentinel.dashboard.web;

import io.sentinel.dashboard.fleet.Fleet;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleWarning;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The fields of a rule that do not do what they seem to say, in the reader's language. The core finds them. */
@Component
final class RuleWarnings {

    /** Applications do not report which of their resources are routes, so the name has to tell. */
    private static final Pattern ROUTE = Pattern.compile("([A-Z]+:)?/.*", Pattern.DOTALL);

    private final Fleet fleet;
    private final Words words;

    RuleWarnings(Fleet fleet, Words words) {
        this.fleet = fleet;
        this.words = words;
    }

    /** One field's path, and what is wrong with it. */
    record Shown(String path, String text) {}

    /** Judges rules for one application. One that has no instance yet may turn out to be a gateway. */
    Function<Rule, List<Shown>> in(String app) {
        Reported application = new Reported(fleet.app(app)
                .map(found -> found.instances().isEmpty() || found.gateway())
                .orElse(true));
        return rule -> Stream.concat(rule.warnings().stream(), rule.warningsIn(application).stream())
                .map(warning -> new Shown(warning.field(), words.get("warning." + warning.kind(), warning.field())))
                .toList();
    }

    private record Reported(boolean isGateway) implements RuleWarning.Application {

        @Override
        public boolean isWebRoute(String resource) {
            return ROUTE.matcher(resource).matches();
        }

        @Override
        public boolean isMethod(String resource) {
            return false;
        }
    }
}
