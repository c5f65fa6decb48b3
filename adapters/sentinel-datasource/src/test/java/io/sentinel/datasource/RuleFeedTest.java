package io.sentinel.datasource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import io.sentinel.spi.RuleSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleFeedTest {

    private static final String HALF_VALID = "[{resource:'a',count:1},{resource:'b'}]";

    private final Sentinel sentinel = Sentinel.builder().build();

    @AfterEach
    void closeEngine() {
        sentinel.close();
    }

    @Test
    void theFirstRemoteDocumentGivesItsValidRulesEvenAfterAnUnreadableOne() {
        RuleFeed feed = RuleFeed.of(sink(), RuleType.FLOW, "store", RuleFormat.JSON);
        feed.offer("[");
        feed.offer(HALF_VALID);

        assertThat(rules()).containsExactly(FlowRule.rate("a", 1));
        assertThat(problem()).isEqualTo("store, line 1, rule 2 (b): count is missing; use 0 or more");
    }

    @Test
    void aLaterFaultyDocumentChangesNothingAndDeletionClears() {
        RuleFeed feed = RuleFeed.of(sink(), RuleType.FLOW, "store", RuleFormat.JSON);
        feed.offer("{resource:'c',count:3}");
        feed.offer(HALF_VALID);
        assertThat(rules()).containsExactly(FlowRule.rate("c", 3));
        assertThat(problem()).contains("count is missing");

        feed.clear();
        assertThat(rules()).isEmpty();
        assertThat(problem()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            YAML | '# limits for the sh' | false
            YAML | ---                   | false
            YAML | '- '                  | false
            YAML | 'rules:'              | false
            JSON | // limits             | false
            JSON | null                  | false
            XML  | ' '                   | false
            YAML | '[] # none'           | true
            YAML | 'rules: []'           | true
            JSON | [ /* none */ ]        | true
            JSON | '{"rules": []}'       | true
            XML  | <rules/>              | true
            """)
    void whereADocumentCanBeCutOnlyAnEmptyListClears(RuleFormat format, String text, boolean clears) {
        RuleSource.Sink sink = sink();
        sink.update(RuleType.FLOW, List.of(FlowRule.rate("a", 1)));

        RuleFeed.of(sink, RuleType.FLOW, "file", format).onlyEmptyListClears().require(text);

        assertThat(rules()).hasSize(clears ? 0 : 1);
        assertThat(problem())
                .isEqualTo(clears ? null : "file: the document holds no list of rules; write [] for no rules");
    }

    @Test
    void aCopyNeverOvertakesTheStore() {
        RuleFeed feed = RuleFeed.of(sink(), RuleType.FLOW, "store", RuleFormat.JSON);
        feed.offer("{resource:'new',count:1}");

        feed.restore("{resource:'old',count:1}");

        assertThat(rules()).containsExactly(FlowRule.rate("new", 1));
    }

    @Test
    void whatAConverterMakesIsChecked() {
        RuleFeed feed = RuleFeed.of(sink(), RuleType.FLOW, "store", RuleFormat.JSON, text -> switch (text) {
            case "null" -> null;
            case "other" -> List.of(SystemRule.rate(1));
            default -> FlowRule.rate("a", Integer.parseInt(text));
        });
        feed.require("5");

        assertThatThrownBy(() -> feed.require("-1")).hasMessage("store, rule 1 (a): count is -1; use 0 or more");
        assertThatThrownBy(() -> feed.require("x")).hasMessageContainingAll("store", "NumberFormatException");
        assertThatThrownBy(() -> feed.require("null")).hasMessageContaining("returned null");
        assertThatThrownBy(() -> feed.require("other")).hasMessageContainingAll("SystemRule", "FlowRule");
        assertThat(rules()).containsExactly(FlowRule.rate("a", 5));
    }

    private RuleSource.Sink sink() {
        AtomicReference<RuleSource.Sink> attached = new AtomicReference<>();
        sentinel.rules().attach(new RuleSource() {
            @Override
            public RuleOwner owner() {
                return new RuleOwner("store", RuleOwner.Tier.DATA_SOURCE);
            }

            @Override
            public void start(Sink sink) {
                attached.set(sink);
            }
        });
        return attached.get();
    }

    private List<FlowRule> rules() {
        return sentinel.rules().inForce(RuleType.FLOW);
    }

    private String problem() {
        return sentinel.rules().sources().get(0).problem();
    }
}
