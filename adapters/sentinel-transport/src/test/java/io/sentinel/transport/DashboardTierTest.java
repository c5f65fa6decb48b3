package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.datasource.LastGoodCopies;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.RuleUpdate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DashboardTierTest {

    @Test
    void rulesThatEndAnOutageAreNotFollowedByItsOldProblems() {
        List<String> events = new ArrayList<>();
        try (Sentinel sentinel = Sentinel.builder().build()) {
            DashboardTier tier = new DashboardTier(
                    () -> sentinel,
                    new RuleSource.Sink() {
                        @Override
                        public <R extends Rule> void update(RuleType<R> type, Collection<R> rules) {
                            events.add("healthy");
                        }

                        @Override
                        public void failed(String problem) {
                            events.add(problem);
                        }
                    },
                    new DashboardCopy(LastGoodCopies.NONE, List.of()));
            tier.failed("first", "no connection");
            events.clear();

            tier.apply(new RuleUpdate(new Position("database", 1), Map.of("flow", "[]")));
            assertThat(events).containsOnly("healthy");

            tier.failed("first", "no connection");
            assertThat(events).endsWith("first: no connection");
        }
    }
}
