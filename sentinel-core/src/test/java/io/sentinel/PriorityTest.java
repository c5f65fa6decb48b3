package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.SystemRule;
import io.sentinel.spi.Priority;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PriorityTest extends EngineTest {

    private Priority of(EntryRequest request) {
        return engine.asyncEntry(request).getAsyncContext().getPriority();
    }

    @Test
    void theFirstResolverToAnswerClassesAnInboundCallByItsInnermostResource() {
        engine.extensions().addPriorityResolver(call -> {
            throw new IllegalStateException();
        });
        engine.extensions()
                .addPriorityResolver(call -> Map.of("service", Priority.SHEDDABLE, "pay", Priority.CRITICAL)
                        .get(call.resource()));

        assertThat(of(inbound("service").and(inbound("pay")))).isEqualTo(Priority.CRITICAL);
        assertThat(of(inbound("service").and(inbound("browse")))).isEqualTo(Priority.SHEDDABLE);
        assertThat(of(inbound("service").priority(Priority.NORMAL))).isEqualTo(Priority.NORMAL);
        assertThat(of(EntryRequest.of("pay"))).isEqualTo(Priority.NORMAL);
    }

    @Test
    void aHeaderIsReadAndSentOnlyOnceItIsNamed() {
        EntryRequest request = inbound("r").parts((part, name) -> name.equals("Class") ? " Critical" : null);
        Map<String, String> sent = new HashMap<>();
        engine.asyncEntry(request).getAsyncContext().propagate(sent::put);
        assertThat(of(request)).isEqualTo(Priority.NORMAL);
        assertThat(sent).isEmpty();

        engine.extensions().setPriorityHeader("Class");
        engine.asyncEntry(request).getAsyncContext().propagate(sent::put);
        assertThat(sent).containsExactly(Map.entry("Class", "critical"));
        assertThat(of(inbound("r").parts((part, name) -> "nonsense"))).isEqualTo(Priority.NORMAL);
        engine.extensions().addPriorityResolver(call -> Priority.SHEDDABLE);
        assertThat(of(request)).isEqualTo(Priority.SHEDDABLE);
    }

    @Test
    void nestedCallsInheritIt() {
        Context request =
                engine.asyncEntry(inbound("r").priority(Priority.CRITICAL)).getAsyncContext();
        assertThat(of(EntryRequest.of("downstream").context(request))).isEqualTo(Priority.CRITICAL);
    }

    @Test
    void anInboundCallWithinAnotherOnTheSameThreadInheritsItsClassAndIsNotInboundAgain() {
        load(SystemRule.concurrency(1));

        List<Priority> classes = engine.call(
                inbound("outer").priority(Priority.CRITICAL),
                () -> List.of(
                        engine.call(inbound("inner"), () -> Context.current().getPriority()),
                        engine.call("plain", () -> Context.current().getPriority())));

        assertThat(classes).containsExactly(Priority.CRITICAL, Priority.CRITICAL);
        assertThat(engine.statistics().inbound().lastMinute().passed()).isOne();
    }
}
