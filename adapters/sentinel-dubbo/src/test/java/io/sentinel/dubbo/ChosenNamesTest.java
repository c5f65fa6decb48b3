package io.sentinel.dubbo;

import static io.sentinel.dubbo.Shop.CONSUMER;
import static io.sentinel.dubbo.Shop.PROVIDER;
import static io.sentinel.it.dubbo.Node.FIND;
import static io.sentinel.it.dubbo.Node.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.inventory.Inventory;
import io.sentinel.block.FlowException;
import io.sentinel.it.dubbo.Node;
import io.sentinel.rule.FlowRule;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.dubbo.config.ReferenceConfig;
import org.apache.dubbo.config.ServiceConfig;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.RpcContext;
import org.apache.dubbo.rpc.RpcInvocation;
import org.apache.dubbo.rpc.service.GenericService;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A method's name that only the caller vouches for does not become a resource. */
class ChosenNamesTest {

    /** No class has this name, and its provider answers any method. */
    private static final String ANYTHING = "com.example.Anything";

    private static final String[] NO_TYPES = {};
    private static final Object[] NO_ARGUMENTS = {};

    @BeforeAll
    static void export() {
        ServiceConfig<GenericService> service = new ServiceConfig<>(PROVIDER.module());
        service.setInterface(ANYTHING);
        service.setGeneric("true");
        service.setRef((method, types, arguments) -> "ran " + method);
        service.export();
    }

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    private static GenericService generic(String protocol, String service) {
        return CONSUMER.refer(Shop.url(protocol), reference -> {
            reference.setInterface(service);
            reference.setGeneric("true");
            reference.setRetries(0);
        });
    }

    private static void assertNoResourceIsMadeUp() {
        for (Node node : List.of(PROVIDER, CONSUMER)) {
            assertThat(node.engine().statistics().names()).noneMatch(name -> name.contains("madeUp"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dubbo", "tri"})
    void aGenericServicesCallsCountUnderItsInterface(String protocol) {
        assertThat(generic(protocol, ANYTHING).$invoke("madeUp", NO_TYPES, NO_ARGUMENTS))
                .isEqualTo("ran madeUp");

        assertNoResourceIsMadeUp();
        PROVIDER.assertEnded(ANYTHING, 1, 1, 0);
        CONSUMER.assertEnded(ANYTHING, 1, 1, 0);
    }

    @Test
    void aRuleOnAGenericServicesMethodApplies() {
        GenericService anything = generic("dubbo", ANYTHING);

        for (Node refusing : List.of(PROVIDER, CONSUMER)) {
            refusing.load(FlowRule.rate(ANYTHING + ":limited()", 0));

            assertThatThrownBy(() -> anything.$invoke("limited", NO_TYPES, NO_ARGUMENTS))
                    .isInstanceOf(FlowException.class);
            assertThat(refusing.counts(ANYTHING + ":limited()").refused()).isEqualTo(1);
        }
    }

    @Test
    void aGenericCallOfAnUnknownMethodCountsUnderItsInterface() {
        assertThatThrownBy(() -> generic("dubbo", SERVICE).$invoke("madeUp", NO_TYPES, NO_ARGUMENTS))
                .hasMessageContaining("madeUp");

        assertNoResourceIsMadeUp();
        CONSUMER.assertEnded(SERVICE, 1, 1, 1);
    }

    @Test
    void anUnknownMethodThatReachesAProviderCountsUnderItsInterface() {
        AtomicReference<ReferenceConfig<Inventory>> reference = new AtomicReference<>();
        Unguarded.<Inventory>refer(Shop.url("dubbo"), reference::set);
        Invoker<?> consumer = reference.get().getInvoker();
        RpcInvocation unknown = new RpcInvocation(
                consumer.getUrl().getServiceModel(), "madeUp", SERVICE, "", new Class<?>[0], NO_ARGUMENTS);
        RpcContext.getClientAttachment().setObjectAttachment("retries", 0);

        assertThatThrownBy(() -> consumer.invoke(unknown).recreate()).hasMessageContaining("madeUp");

        assertNoResourceIsMadeUp();
        PROVIDER.assertEnded(SERVICE, 1, 1, 1);
    }

    @Test
    void aGenericCallWithNoTypesIsTheOneMethodOfThatName() {
        generic("dubbo", SERVICE).$invoke("find", null, new Object[] {"a"});

        CONSUMER.assertEnded(FIND, 1, 1, 0);
    }
}
