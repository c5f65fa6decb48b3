package io.sentinel.rule;

import io.sentinel.rule.RuleWarning.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the fields of one rule that would be ignored, or read otherwise than a person reads them. */
final class Warnings {
    private final List<RuleWarning> found = new ArrayList<>();

    private Warnings() {}

    /** Those that the rule shows by itself. */
    static List<RuleWarning> of(Rule rule) {
        Warnings warnings = new Warnings();
        if (rule instanceof AbstractRule common && !(rule instanceof SystemRule)) {
            warnings.resource(common);
            warnings.wildcard("limitApp", common.getLimitApp());
        }
        rule.table().fields().forEach(field -> warnings.unused(rule, field));
        if (rule instanceof ParamFlowRule param) {
            warnings.bucket(param.getGrade(), param.getCount(), param.getControlBehavior(), param.getParamItem());
        } else if (rule instanceof GatewayFlowRule gateway) {
            warnings.bucket(
                    gateway.getGrade(), gateway.getCount(), gateway.getControlBehavior(), gateway.getParamItem());
        } else if (rule instanceof AuthorityRule authority) {
            warnings.authority(authority);
        } else if (rule instanceof SystemRule system) {
            warnings.system(system);
        } else if (rule instanceof ApiDefinition group) {
            warnings.group(group);
        }
        return List.copyOf(warnings.found);
    }

    /** Those that come from where the rule runs. */
    static List<RuleWarning> in(RuleWarning.Application application, Rule rule) {
        Warnings warnings = new Warnings();
        String resource = rule.subject();
        if (rule instanceof ParamFlowRule param && !param.isRegex()) {
            warnings.add(
                    param.getParamItem() == null && application.isWebRoute(resource),
                    "paramIdx",
                    Kind.NO_ARGUMENTS,
                    "limits nothing, as a web route has no arguments; count by a part of the request with paramItem");
            warnings.add(
                    param.getParamItem() != null && application.isMethod(resource),
                    "paramItem.parseStrategy",
                    Kind.NO_REQUEST,
                    "limits nothing, as a method has no web request; count by an argument with paramIdx");
        } else if (rule instanceof GatewayFlowRule || rule instanceof ApiDefinition) {
            // A gateway rule applies to any resource of its name.
            warnings.add(
                    !application.isGateway()
                            && (rule instanceof ApiDefinition
                                    || !(application.isWebRoute(resource) || application.isMethod(resource))),
                    rule instanceof ApiDefinition ? "apiName" : "resource",
                    Kind.NO_GATEWAY,
                    "is never called, as this application is no gateway; use a flow or param-flow rule on a route");
        }
        return List.copyOf(warnings.found);
    }

    private void resource(AbstractRule rule) {
        String name = rule.getResource();
        // A route is named by its pattern, so a star belongs in a path unless it reads as a regex.
        boolean isRoute = name.contains("/") && !name.replace("*.*", "*").contains(".*");
        boolean isDefaultBreaker = rule instanceof DegradeRule && name.equals(DegradeRule.ANY_RESOURCE);
        if (!rule.isRegex() && !isRoute && !isDefaultBreaker) {
            wildcard("resource", name);
        }
        add(
                !name.equals(name.strip()),
                "resource",
                Kind.STRAY_SPACE,
                "begins or ends with white space, which is part of the name");
    }

    /** Exported documents often hold 0, or a whole object, for a field that nobody filled in. */
    private void unused(Rule rule, RuleField<?> field) {
        Object value = field.get(rule);
        boolean isSet = value != null
                && field.type().isSingle()
                && !value.equals(field.defaultValue())
                && !value.toString().matches(field.defaultValue() == null ? "\\s*" : "0(\\.0)?");
        if (isSet) {
            List<String> reasons = field.meanings().stream()
                    .map(meaning -> meaning.conditions().stream()
                            .flatMap(condition -> rule.table().unmet(condition, rule).stream())
                            .collect(Collectors.joining(" and ")))
                    .toList();
            noEffect(!reasons.contains(""), field.name(), "unless " + String.join(" or ", reasons));
        }
    }

    private void bucket(int grade, double count, int behavior, @Nullable GatewayParamFlowItem item) {
        boolean rate = grade == RuleConstant.FLOW_GRADE_QPS;
        boolean queues = behavior == RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER;
        add(
                count != Math.floor(count),
                "count",
                Kind.FRACTION_DROPPED,
                "loses its fraction; use a whole number of calls");
        add(
                rate && behavior != 0 && !queues,
                "controlBehavior",
                Kind.NO_WARM_UP,
                "only rejects, as this type of rule has no warm-up");
        if (item != null && item.getPattern() != null && item.match() != GatewayParamFlowItem.Match.REGEX) {
            wildcard("paramItem.pattern", item.getPattern());
        }
    }

    private void authority(AuthorityRule rule) {
        add(
                rule.origins().contains(RuleConstant.LIMIT_APP_DEFAULT)
                        || rule.origins().contains(RuleConstant.LIMIT_APP_OTHER),
                "limitApp",
                Kind.ORDINARY_ORIGIN,
                "takes default and other as ordinary names in an authority rule; list the origins themselves");
    }

    private void system(SystemRule rule) {
        String why = "in a system rule, which covers all inbound calls";
        noEffect(!rule.getResource().isEmpty(), "resource", why);
        noEffect(!rule.getLimitApp().equals(RuleConstant.LIMIT_APP_DEFAULT), "limitApp", why);
    }

    private void group(ApiDefinition group) {
        int index = 0;
        for (ApiPathPredicateItem item : group.getPredicateItems()) {
            if (item.match() == ApiPathPredicateItem.Match.EXACT) {
                wildcard("predicateItems[" + index + "].pattern", item.getPattern());
            }
            index++;
        }
    }

    private void wildcard(String field, String text) {
        add(text.contains("*"), field, Kind.NO_WILDCARD, "is compared as it is written, so * is no wildcard");
    }

    private void noEffect(boolean applies, String field, String when) {
        add(applies, field, Kind.NO_EFFECT, "has no effect " + when);
    }

    private void add(boolean applies, String field, Kind kind, String reason) {
        if (applies) {
            found.add(new RuleWarning(field, kind, reason));
        }
    }
}
