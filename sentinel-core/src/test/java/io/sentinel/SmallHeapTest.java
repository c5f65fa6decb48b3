package io.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.DegradeRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.Rule;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Floods at their real size, each in a JVM with a small heap and the default settings. */
class SmallHeapTest {

    private static String run(Class<?> flood, String heap) throws IOException {
        return ChildJvm.run(System.getProperty("java.home"), flood, heap, "-XX:+UseSerialGC");
    }

    @Test
    void aMillionKeysAtFiveADayFitInHalfOf256Megabytes() throws IOException {
        assertThat(run(MillionKeys.class, "-Xmx256m")).contains("All is well");
    }

    @Test
    void keysOriginsAndNamesShareOneBudgetIn128Megabytes() throws IOException {
        assertThat(run(EveryKind.class, "-Xmx128m")).contains("All is well");
    }

    abstract static class Flood extends EngineTest {
        static final Duration DAY = Duration.ofDays(1);

        /** Each caller tries so often, one after the other. Returns how many calls got in. */
        int flood(int from, int to, int attempts, IntFunction<EntryRequest> caller) {
            return IntStream.range(from, to)
                    .map(i -> passed(attempts, caller.apply(i)))
                    .sum();
        }

        void assertHeapBelow(int megabytes) {
            System.gc();
            assertThat(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory())
                    .isLessThan((long) megabytes << 20);
            assertThat(engine.keyMemoryUsedBytes())
                    .isLessThanOrEqualTo(Runtime.getRuntime().maxMemory() / 8);
            System.out.println("All is well");
        }
    }

    static final class MillionKeys extends Flood {
        public static void main(String[] args) {
            new MillionKeys().run();
        }

        void run() {
            Stream<Rule> exact = IntStream.range(0, 50)
                    .mapToObj(i -> ParamFlowRule.rate("route-" + i, 5, DAY).perArgument(0));
            load(Stream.concat(
                            exact,
                            Stream.of(ParamFlowRule.rate("route-[5-9]\\d", 5, DAY)
                                    .perArgument(0)
                                    .setRegex(true)))
                    .toArray(Rule[]::new));
            String[] routes =
                    IntStream.range(0, 100).mapToObj(i -> "route-" + i).toArray(String[]::new);
            IntFunction<EntryRequest> caller =
                    i -> EntryRequest.of(routes[i % 100]).args("key-" + i);

            byte[] passes = new byte[1_000_000];
            for (int round = 0; round < 2; round++) {
                for (int i = 0; i < passes.length; i++) {
                    passes[i] += (byte) passed(3, caller.apply(i));
                }
            }
            assertThat(IntStream.range(0, passes.length).map(i -> passes[i]).max())
                    .hasValue(5);
            assertThat(IntStream.range(0, passes.length)
                            .filter(i -> passes[i] == 5)
                            .count())
                    .isGreaterThan(990_000);
            assertThat(flood(1_000_000, 1_010_000, 1, caller)).isGreaterThan(9_900);
            assertHeapBelow(64);
        }
    }

    static final class EveryKind extends Flood {
        public static void main(String[] args) {
            new EveryKind().run();
        }

        void run() {
            load(
                    FlowRule.rate("byOrigin", 100, DAY).forEachOtherOrigin(),
                    ParamFlowRule.rate("route-.", 2, DAY).perArgument(0).setRegex(true),
                    FlowRule.rate("name-.*", 1, Duration.ofHours(1)).setRegex(true),
                    FlowRule.rate("exact", 2),
                    DegradeRule.errorRatio("*", 0.5));
            List<EntryRequest> spent = List.of(
                    EntryRequest.of("name-spent"),
                    from("spent", "byOrigin"),
                    EntryRequest.of("route-0").args("spent"));
            spent.forEach(caller -> passed(100, caller));

            assertThat(flood(0, 100_000, 1, i -> {
                        EntryRequest request = from("origin-" + i, "byOrigin");
                        // Calls at different times take the most room.
                        for (int call = 1; call < 50; call++) {
                            time.advance(Duration.ofNanos(1000));
                            passed(1, request);
                        }
                        return request;
                    }))
                    .isGreaterThan(99_000);
            assertThat(flood(
                            0,
                            800_000,
                            1,
                            i -> EntryRequest.of("route-" + i % 4).args("key-" + i / 4)))
                    .isGreaterThan(792_000);
            assertThat(flood(0, 30_000, 2, i -> EntryRequest.of("name-" + i))).isBetween(29_700, 30_000);
            overlapEntriesForEver();

            assertThat(spent.stream().map(caller -> passed(9, caller))).containsOnly(0);
            assertThat(passed(9, "exact")).isEqualTo(2);
            assertHeapBelow(64);
        }

        /** Entries that are never ended, or that overlap for ever, must not pile up on their thread. */
        private void overlapEntriesForEver() {
            Entry previous = engine.entry("leak");
            for (int i = 0; i < 3_000_000; i++) {
                Entry next = engine.entry("leak");
                if (i % 2 == 0) {
                    previous.exit();
                }
                previous = next;
            }
        }
    }
}
