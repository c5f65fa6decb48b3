package io.sentinel.grpc;

import static io.sentinel.grpc.Shop.SERVER;
import static io.sentinel.grpc.Shop.SERVICE;
import static io.sentinel.it.contract.Patience.eventually;
import static io.sentinel.it.grpc.Catalogue.FIND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.block.AuthorityException;
import io.sentinel.block.FlowException;
import io.sentinel.it.grpc.Replies;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An application that serves a method and calls it. */
class SelfCallsTest {

    private static final String RESOURCE = FIND.getFullMethodName();

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    @Test
    void callsThatOverlapAreEachChargedOnce() {
        SERVER.load(FlowRule.rate(RESOURCE, 50));

        List<Replies> calls = Stream.generate(() -> Replies.to(Shop.LOOP, FIND, "a"))
                .limit(50)
                .toList();

        assertThat(calls).allMatch(call -> call.status().isOk());
        SERVER.assertEnded(FIND, 50, 50, 0);
    }

    @Test
    void anotherApplicationsCallIsChargedMeanwhile() {
        SERVER.load(FlowRule.concurrency(RESOURCE, 1));
        Replies own = Replies.to(Shop.LOOP, FIND, "held");
        eventually(() -> assertThat(SERVICE.held).hasSize(1));

        assertThatThrownBy(() -> Shop.find(Shop.CHANNEL, "a")).hasCauseInstanceOf(FlowException.class);

        SERVICE.held.remove().complete("late");
        assertThat(own.status().isOk()).isTrue();
    }

    @Test
    void theServerStillJudgesItsCaller() {
        SERVER.load(AuthorityRule.deny(RESOURCE, "catalogue"));

        assertThatThrownBy(() -> Shop.find(Shop.LOOP, "a")).hasCauseInstanceOf(AuthorityException.class);
    }
}
