package io.sentinel.it.messaging;

import static io.sentinel.it.contract.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.annotation.SentinelResource;
import io.sentinel.rule.FlowRule;
import io.sentinel.spring.messaging.MessageGuard;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

@ExtendWith(OutputCaptureExtension.class)
class ScheduledIT {

    private static final List<String> REPORT_THREADS = new CopyOnWriteArrayList<>();

    @EnableScheduling
    @Import(Jobs.class)
    static class Application {

        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            return new ThreadPoolTaskScheduler();
        }

        @Bean
        ThreadPoolTaskScheduler reports() {
            return new ThreadPoolTaskScheduler();
        }
    }

    static class Jobs {

        private final Sentinel sentinel;
        private boolean failed;

        Jobs(Sentinel sentinel) {
            this.sentinel = sentinel;
        }

        @Scheduled(fixedDelay = 10, scheduler = "reports")
        @SentinelResource("report")
        public void report() {
            REPORT_THREADS.add(Thread.currentThread().getName());
        }

        @Scheduled(fixedRate = 10)
        public void cleanUp() {
            if (!failed) {
                failed = true;
                throw new IllegalStateException("The disk is full");
            }
            sentinel.call("database", () -> null);
        }
    }

    @Test
    void refusedRunsAreSkippedWithOneLineAndFailuresAreLoggedAsBefore(CapturedOutput output) {
        try (Shop shop = Shop.start(
                Application.class,
                "logging.level.io.sentinel.spring.scheduling=info",
                "spring.cloud.sentinel.messaging.enabled=false")) {
            shop.limit("report", FlowRule.rate("report", 0));
            shop.limit("database", FlowRule.rate("database", 0));
            eventually(() -> assertThat(shop.counts("report").refused()).isGreaterThan(3));
            eventually(() -> assertThat(shop.counts("database").refused()).isGreaterThan(3));
            REPORT_THREADS.clear();
            shop.lift("report");

            eventually(() -> assertThat(REPORT_THREADS).contains("reports-1"));
            assertThat(shop.context().getBeansOfType(MessageGuard.class)).isEmpty();
        }
        assertThat(output.getAll())
                .containsOnlyOnce("Unexpected error occurred in scheduled task")
                .contains("The disk is full")
                .containsOnlyOnce("Jobs.report. Blocked by Sentinel: flow rule on report")
                .containsOnlyOnce("Jobs.cleanUp. Blocked by Sentinel: flow rule on database")
                .doesNotContain("FlowException");
    }
}
