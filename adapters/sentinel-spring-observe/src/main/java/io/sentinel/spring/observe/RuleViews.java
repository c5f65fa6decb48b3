package io.sentinel.spring.observe;

import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.SentinelGatewayConstants;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rules as reports show them: the fields of their documents, and where they come from. */
final class RuleViews {

    private final Function<Rule, Map<String, Object>> fields;

    RuleViews(Function<Rule, Map<String, Object>> fields) {
        this.fields = fields;
    }

    Node of(Rule rule) {
        Node view = new Node().withAll(fields.apply(withoutKeys(rule)));
        rule.source()
                .ifPresent(owner -> view.with("source", owner.name())
                        .with(
                                "tier",
                                owner.tier().name().toLowerCase(Locale.ROOT).replace('_', '-')));
        return view;
    }

    /** For a place where rules of several types meet. */
    Node typed(Rule rule) {
        return new Node().with("type", rule.type().key()).withAll(of(rule).toMap());
    }

    /** A rule on a header, query, cookie or path may spell out the API keys that it singles out. */
    private static Rule withoutKeys(Rule rule) {
        Rule copy = rule.type().copy(rule);
        if (copy instanceof ParamFlowRule param && maskPattern(param.getParamItem())) {
            param.getParamFlowItemList().forEach(item -> item.setObject(SourceSettings.MASK));
        } else if (copy instanceof GatewayFlowRule gateway) {
            maskPattern(gateway.getParamItem());
        }
        return copy;
    }

    /** Says whether the item's values may be secrets. */
    private static boolean maskPattern(@Nullable GatewayParamFlowItem item) {
        if (item == null || item.getParseStrategy() < SentinelGatewayConstants.PARAM_PARSE_STRATEGY_HEADER) {
            return false;
        }
        if (item.getPattern() != null) {
            item.setPattern(SourceSettings.MASK);
        }
        return true;
    }
}
