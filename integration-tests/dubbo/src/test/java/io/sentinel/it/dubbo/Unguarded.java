package io.sentinel.it.dubbo;

import com.example.inventory.Inventory;
import io.sentinel.it.contract.Ports;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.dubbo.config.ReferenceConfig;
import org.apache.dubbo.rpc.model.ModuleModel;

/** The shop's provider and consumer in one application, with Sentinel off and its filters taken out. */
final class Unguarded {

    private static final Map<String, Integer> PORTS = Map.of("dubbo", Ports.free(), "tri", Ports.free());

    private static final Node NODE = new Node(
            Shop.startProvider(
                            "orders",
                            PORTS,
                            Shop.Provider.class,
                            "spring.cloud.sentinel.enabled=false",
                            "dubbo.provider.filter=-sentinel.dubbo.provider.filter,-sentinel.dubbo.refusal.filter",
                            "dubbo.consumer.filter=-sentinel.dubbo.consumer.filter,"
                                    + "-dubbo.application.context.name.filter")
                    .getBean(ModuleModel.class),
            null,
            null);

    private Unguarded() {}

    static String url(String protocol) {
        return protocol + "://dubbo.test:" + PORTS.get(protocol);
    }

    static <T> T refer(String url, Consumer<ReferenceConfig<T>> settings) {
        return NODE.refer(url, settings);
    }

    static Inventory inventoryAt(String url) {
        return refer(url, reference -> {});
    }
}
