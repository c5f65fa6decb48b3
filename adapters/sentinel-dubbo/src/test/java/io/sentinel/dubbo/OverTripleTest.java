package io.sentinel.dubbo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.inventory.Inventory;
import com.google.protobuf.StringValue;
import io.sentinel.block.FlowException;
import io.sentinel.it.dubbo.Node;
import io.sentinel.rule.FlowRule;
import org.junit.jupiter.api.Test;

class OverTripleTest extends UnaryCalls {

    OverTripleTest() {
        super("tri");
    }

    @Test
    void aRefusalThatTravelsAsAGrpcStatusArrivesTypedAndIsNotRetried() {
        String resource = Node.SERVICE + ":findMessage(com.google.protobuf.StringValue)";
        Inventory plain = refer(reference -> reference.setFilter("-sentinel.dubbo.consumer.filter"));
        StringValue sku = StringValue.of("a");
        Shop.PROVIDER.load(FlowRule.rate(resource, 1));
        inventory.findMessage(sku);

        assertThatThrownBy(() -> inventory.findMessage(sku))
                .isInstanceOfSatisfying(
                        FlowException.class,
                        refusal -> assertThat(refusal.getRetryAfter()).isPresent());
        Shop.CONSUMER.assertEnded(resource, 2, 1, 0);
        assertThatThrownBy(() -> plain.findMessage(sku))
                .rootCause()
                .hasMessageStartingWith("UNKNOWN : SentinelBlockException: FlowException");
        assertThat(Shop.PROVIDER.counts(resource).refused()).isEqualTo(2);
    }
}
