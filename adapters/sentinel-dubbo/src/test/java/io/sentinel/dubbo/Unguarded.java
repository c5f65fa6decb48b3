package io.sentinel.dubbo;

import com.example.inventory.Inventory;
import com.example.inventory.Warehouse;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.dubbo.Node;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.dubbo.config.ReferenceConfig;
import org.apache.dubbo.config.ServiceConfig;
import org.apache.dubbo.config.bootstrap.DubboBootstrap;
import org.apache.dubbo.rpc.model.FrameworkModel;

/** The shop's provider and consumer in one application, with our filters taken out. */
final class Unguarded {

    private static final Map<String, Integer> PORTS = Map.of("dubbo", Ports.free(), "tri", Ports.free());
    private static final Node NODE = start();

    private Unguarded() {}

    private static Node start() {
        ServiceConfig<Inventory> service = Shop.service(Inventory.class, new Warehouse());
        service.setFilter("-sentinel.dubbo.provider.filter,-sentinel.dubbo.refusal.filter");
        DubboBootstrap application = Shop.application("orders", new FrameworkModel(), PORTS)
                .service(service)
                .start();
        return new Node(application.getApplicationModel().getDefaultModule(), null, null);
    }

    static String url(String protocol) {
        return protocol + "://dubbo.test:" + PORTS.get(protocol);
    }

    static <T> T refer(String url, Consumer<ReferenceConfig<T>> settings) {
        return NODE.refer(
                url,
                settings.andThen(reference ->
                        reference.setFilter("-sentinel.dubbo.consumer.filter,-dubbo.application.context.name.filter")));
    }

    static Inventory inventoryAt(String url) {
        return refer(url, reference -> {});
    }
}
