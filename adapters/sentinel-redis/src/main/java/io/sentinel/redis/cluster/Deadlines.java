package io.sentinel.redis.cluster;

import io.sentinel.rule.AbstractRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.RuleConstant;
import java.time.Duration;

/**
 * How long calls wait for Redis. A call that is admitted in error is forgotten within seconds under a short window, so
 * there a prompt answer matters more. Under a long window or a concurrency limit the error lasts.
 */
record Deadlines(Duration shortWindows, Duration others) {

    static final Deadlines DEFAULT = new Deadlines(Duration.ofMillis(20), Duration.ofMillis(250));

    private static final int LONG_WINDOW_SECONDS = 60;

    Duration of(AbstractRule rule) {
        boolean shortWindow = rule instanceof ParamFlowRule param
                ? param.getGrade() == RuleConstant.FLOW_GRADE_QPS && param.getDurationInSec() < LONG_WINDOW_SECONDS
                : rule instanceof FlowRule flow
                        && flow.grade() == FlowRule.Grade.RATE
                        && flow.getIntervalSec() < LONG_WINDOW_SECONDS;
        return shortWindow ? shortWindows : others;
    }
}
