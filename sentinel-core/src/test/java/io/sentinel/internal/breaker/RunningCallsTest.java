package io.sentinel.internal.breaker;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static io.sentinel.internal.FakeCall.at;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunningCallsTest {

    private static final class Running extends RunningCalls.Node<Running> {
        Running(long since) {
            super(at(since));
        }
    }

    private final RunningCalls<Running> calls = new RunningCalls<>();

    @ParameterizedTest
    @CsvSource({"0", "1", "2"})
    void callsThatHaveNotEndedTurnSlowOldestFirst(int ended) {
        List<Running> all = new ArrayList<>(List.of(new Running(T), new Running(T + MS), new Running(T + 2 * MS)));
        all.forEach(each -> calls.add(each, each.call.nanos()));
        Running gone = all.remove(ended);

        assertThat(calls.remove(gone)).isTrue();
        assertThat(calls.remove(gone)).isFalse();

        for (Running next : all) {
            assertThat(calls.pollSlow(SECOND, next.call.nanos() + SECOND - 1)).isNull();
            assertThat(calls.pollSlow(SECOND, next.call.nanos() + SECOND)).isSameAs(next);
        }
        assertThat(calls.pollSlow(SECOND, T + 60 * SECOND)).isNull();
    }
}
