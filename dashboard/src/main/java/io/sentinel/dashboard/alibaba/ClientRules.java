package io.sentinel.dashboard.alibaba;

import io.sentinel.dashboard.rules.SavedRules;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.Overrides;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner.Tier;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.Details;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * One client's rules of one type. It has a single list, so the tiers are kept here: what it has from elsewhere is its
 * own, and stays in the list unless a saved rule restates it. Rules are compared as the client writes them.
 */
final class ClientRules {

    private static final String SOURCE = "application";

    private final RuleType<?> type;
    private final RuleCommands commands;

    /** Those that ours have displaced included. */
    private Set<JsonNode> own;

    /** Ours, as the client gave them back. */
    private Set<JsonNode> echo;

    /** What was saved, and what the client then held, when they last agreed. */
    private List<Object> agreed = List.of();

    /** How many of the rules that were sent the client did not take. */
    private long dropped;

    ClientRules(RuleType<?> type, List<Details.LoadedRules> remembered) {
        this.type = type;
        this.commands = RuleCommands.of(type);
        this.own = recall(remembered, Tier.APPLICATION);
        this.echo = recall(remembered, Tier.DASHBOARD);
    }

    /**
     * Brings the client into line. Until the type is saved for the first time, the client is only read.
     *
     * @return what keeps it from having exactly the saved rules
     */
    Optional<String> sync(CommandPort port, SavedRules<?> saved, ClientAbilities abilities) throws IOException {
        Optional<String> reply = type.table().isKnownToAlibaba() ? port.get(commands.get()) : Optional.empty();
        if (reply.isEmpty()) {
            return saved.rules().isEmpty()
                    ? Optional.empty()
                    : Optional.of("it lacks the module for " + type + " rules");
        }
        List<Rule> understood = saved.rules().stream()
                .flatMap(rule -> abilities.translate(rule).stream())
                .toList();
        Set<JsonNode> held = parse(reply.get());
        if (!agreed.equals(List.of(understood, held))) {
            agreed = List.of(understood, align(port, understood, held));
        }
        long missing = saved.rules().size() - understood.size() + dropped;
        return missing == 0
                ? Optional.empty()
                : Optional.of("Alibaba's client cannot enforce " + missing + " of the " + type + " rules");
    }

    /** Returns what the client then holds. */
    private Set<JsonNode> align(CommandPort port, List<Rule> understood, Set<JsonNode> before) throws IOException {
        Set<JsonNode> ours = parse(RuleCodec.write(understood));
        Overrides overrides = Overrides.by(understood);
        own = ownAmong(before, ours);
        Set<JsonNode> wanted =
                setOf(Stream.concat(ours.stream(), own.stream().filter(rule -> !replaces(overrides, rule))));
        Set<JsonNode> held = before;
        if (!wanted.equals(held)) {
            String answer =
                    port.post(commands.set(), commands.form(document(wanted))).orElse("");
            if (!answer.startsWith("success") && !answer.startsWith("partial success")) {
                throw new IOException(commands.set() + " did not answer success");
            }
            held = parse(port.get(commands.get()).orElse("[]"));
        }
        echo = setOf(held.stream().filter(rule -> replaces(overrides, rule)));
        Overrides taken = Overrides.by(read(echo));
        dropped = Math.max(
                ours.size() - echo.size(),
                understood.stream()
                        .filter(rule -> taken.replaced(rule).isEmpty())
                        .count());
        return held;
    }

    /** What it holds that was not put there from here, and what the rules from here still displace. */
    private Set<JsonNode> ownAmong(Set<JsonNode> held, Set<JsonNode> ours) {
        Set<JsonNode> fromHere = setOf(
                held.stream().filter(rule -> echo.contains(rule) || (ours.contains(rule) && !own.contains(rule))));
        Overrides overrides = Overrides.by(read(fromHere));
        return setOf(Stream.concat(
                held.stream().filter(rule -> !fromHere.contains(rule)),
                own.stream().filter(rule -> replaces(overrides, rule))));
    }

    private boolean replaces(Overrides overrides, JsonNode rule) {
        // The client has room for one list of callers for a resource, whichever kind it is.
        Stream<JsonNode> forms = type.equals(RuleType.AUTHORITY) && rule instanceof ObjectNode list
                ? Stream.of(list.deepCopy().put("strategy", 0), list.deepCopy().put("strategy", 1))
                : Stream.of(rule);
        return read(forms.toList()).stream()
                .anyMatch(form -> overrides.replaced(form).isPresent());
    }

    /** Each by itself. One that our codec does not accept is left out, and so is never replaced. */
    private List<? extends Rule> read(Collection<JsonNode> rules) {
        return rules.stream()
                .flatMap(rule -> RuleCodec.read(type, SOURCE, rule.toString(), RuleFormat.JSON).validRules().stream())
                .toList();
    }

    /** What to show as the lower tier, and what the next dashboard to visit must know. */
    Stream<Details.LoadedRules> remembered() {
        return Stream.of(
                        new Details.LoadedRules(type.key(), SOURCE, Tier.APPLICATION, document(own)),
                        new Details.LoadedRules(type.key(), "dashboard", Tier.DASHBOARD, document(echo)))
                .filter(rules -> !rules.document().equals("[]"));
    }

    private Set<JsonNode> recall(List<Details.LoadedRules> remembered, Tier tier) {
        return parse(remembered.stream()
                .filter(rules -> rules.type().equals(type.key()) && rules.tier() == tier)
                .map(Details.LoadedRules::document)
                .findFirst()
                .orElse("[]"));
    }

    private static Set<JsonNode> parse(String document) {
        return setOf(JsonMapper.shared().readTree(document).valueStream());
    }

    private static Set<JsonNode> setOf(Stream<JsonNode> rules) {
        return rules.collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static String document(Set<JsonNode> rules) {
        return JsonMapper.shared().writeValueAsString(rules);
    }
}
