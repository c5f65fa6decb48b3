package io.sentinel.internal.breaker;

import static io.sentinel.internal.FakeCall.MS;
import static io.sentinel.internal.FakeCall.SECOND;
import static io.sentinel.internal.FakeCall.T;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A window of one second, which has buckets of 50 ms. */
class OutcomeWindowTest {

    private final OutcomeWindow window = new OutcomeWindow(SECOND);

    @Test
    void itCountsAsAListOfTheLastTwentyBucketsWould() {
        record Ended(long bucket, boolean bad) {}
        Random random = new Random(1);
        List<Ended> ended = new ArrayList<>();
        long now = T;
        for (int i = 0; i < 1000; i++) {
            now += random.nextLong(random.nextInt(30) == 0 ? 2 * SECOND : 60 * MS);
            Ended call = new Ended(now / (50 * MS), random.nextBoolean());
            ended.add(call);
            ended.removeIf(each -> each.bucket() <= call.bucket() - 20);

            OutcomeWindow.Counts counts = window.add(call.bad(), now, 5);

            assertThat(counts.calls()).isEqualTo(ended.size());
            assertThat(counts.bad()).isEqualTo(ended.stream().filter(Ended::bad).count());
        }
    }

    @Test
    void aGoodCallNeedsNoLockUntilItsBucketEndsOrTheRuleChanges() {
        window.add(false, T, 5);

        assertThat(window.addIfUneventful(T + 50 * MS - 1)).isTrue();
        assertThat(window.addIfUneventful(T + 50 * MS)).isFalse();
        window.reconsider();
        assertThat(window.addIfUneventful(T)).isFalse();
        assertThat(window.add(false, T, 5).calls()).isEqualTo(3);
    }

    @Test
    void aGoodCallIsAnEventIfItEndsARunOrCouldReachTheMinimum() {
        window.add(true, T, 3);
        assertThat(window.addIfUneventful(T)).isFalse();

        window.add(false, T, 3);
        assertThat(window.addIfUneventful(T)).isFalse();

        assertThat(window.add(false, T, 3).meetsMinimum()).isTrue();
        assertThat(window.addIfUneventful(T)).isTrue();

        window.add(true, T, 3);
        assertThat(window.addIfUneventful(T)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"false,1", "true,60"})
    void aGoodCallIsKeptForTheWindowAndABadOneForAMinute(boolean bad, int seconds) {
        window.add(bad, T, 5);

        assertThat(window.isEmpty(T + seconds * SECOND - 1)).isFalse();
        assertThat(window.isEmpty(T + seconds * SECOND)).isTrue();
    }

    @Test
    void itKnowsItsLength() {
        assertThat(window.hasLength(SECOND)).isTrue();
        assertThat(window.hasLength(2 * SECOND)).isFalse();
    }
}
