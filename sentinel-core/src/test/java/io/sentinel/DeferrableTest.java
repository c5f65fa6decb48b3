package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.block.BlockException;
import io.sentinel.metric.Counts;
import io.sentinel.rule.FlowRule;
import io.sentinel.spi.Call;
import io.sentinel.spi.SentinelListener;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeferrableTest extends EngineTest {

    @Test
    void onlyTheRefusalOfACallThatCannotBeDeferredIsCountedAndHeard() {
        List<BlockException> heard = new ArrayList<>();
        engine.extensions().addListener(new SentinelListener() {
            @Override
            public void onRefusal(Call call, BlockException refusal) {
                heard.add(refusal);
            }
        });
        load(FlowRule.rate("r", 2));

        assertThat(passed(5, EntryRequest.of("r").deferrable())).isEqualTo(2);
        assertThat(passed(1, EntryRequest.of("r"))).isZero();

        Counts counts = engine.statistics().totals("r").counts();
        assertThat(counts.passed()).isEqualTo(2);
        assertThat(counts.refused()).isOne();
        assertThat(heard).hasSize(1);
    }
}
