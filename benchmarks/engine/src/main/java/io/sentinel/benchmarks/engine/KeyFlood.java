package io.sentinel.benchmarks.engine;

import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Sentinel;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How often a new key is refused once ever more keys have spent a daily limit. It runs on a clock that stands still. */
final class KeyFlood {
    private static final int LIMIT = 5;
    private static final int NEWCOMERS = 20_000;

    private KeyFlood() {}

    static List<String> table() {
        List<String> rows =
                new ArrayList<>(List.of("", "| Keys | New keys that are refused their first call |", "|--:|--:|"));
        try (Sentinel engine = Sentinel.builder()
                .timeSource(new ManualTimeSource())
                .keyMemoryBytes(32 << 20)
                .build()) {
            engine.rules()
                    .load(ParamFlowRule.rate("r", LIMIT, Duration.ofDays(1)).perArgument(0));
            int next = 0;
            for (int keys : new int[] {150_000, 1_000_000, 2_000_000, 3_000_000, 5_000_000, 10_000_000}) {
                int refused = 0;
                for (; next < keys; next++) {
                    // Only the last keys before each mark are judged. Every key spends its whole limit in one call.
                    EntryRequest request = EntryRequest.of("r").count(LIMIT).args("key-" + next);
                    boolean passed =
                            !engine.admit(request).thenAccept(Entry::exit).isCompletedExceptionally();
                    refused += !passed && next >= keys - NEWCOMERS ? 1 : 0;
                }
                rows.add(String.format(Locale.ROOT, "| %,d | %.1f%% |", keys, 100.0 * refused / NEWCOMERS));
            }
        }
        return rows;
    }
}
