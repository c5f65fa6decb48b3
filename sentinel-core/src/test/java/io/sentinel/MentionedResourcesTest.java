package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MentionedResourcesTest extends EngineTest {

    @Test
    void rulesMentionWhatTheyNameMatchOrReferTo() {
        load(
                FlowRule.rate("database", 1).enteredThrough("checkout"),
                FlowRule.rate("find.*", 1).setRegex(true),
                DegradeRule.errorCount(DegradeRule.ANY_RESOURCE, 1));

        assertThat(Stream.of("database", "checkout", "findAll", "other").filter(engine.rules()::mention))
                .containsExactly("database", "checkout", "findAll");
    }
}
