package io.sentinel.dubbo;

import com.example.inventory.DubboShelfTriple;
import com.example.inventory.Inventory;
import com.example.inventory.Shelf;
import com.example.inventory.Warehouse;
import io.sentinel.Sentinel;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.dubbo.Node;
import io.sentinel.time.ManualTimeSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.dubbo.config.ApplicationConfig;
import org.apache.dubbo.config.ProtocolConfig;
import org.apache.dubbo.config.ProviderConfig;
import org.apache.dubbo.config.RegistryConfig;
import org.apache.dubbo.config.ServiceConfig;
import org.apache.dubbo.config.bootstrap.DubboBootstrap;
import org.apache.dubbo.rpc.model.FrameworkModel;
import org.apache.dubbo.rpc.model.ModuleModel;

/** Two applications on plain Dubbo, which the tests share: {@code orders} calls {@code inventory}. */
final class Shop {

    static final Map<String, Integer> PORTS = Map.of("dubbo", Ports.free(), "tri", Ports.free());
    static final Warehouse WAREHOUSE = new Warehouse();
    static final DubboShelfTriple.Service SHELF = new DubboShelfTriple.Service();
    static final Node PROVIDER = startProvider();
    static final Node CONSUMER = guarded("orders", application("orders", new FrameworkModel(), Map.of()));

    private static final Map<String, Inventory> ORDERS_REFERENCES = new ConcurrentHashMap<>();
    private static final Map<String, Inventory> OWN_REFERENCES = new ConcurrentHashMap<>();

    private Shop() {}

    /** It has the default Dubbo, as Triple looks there for the classes that it may send. */
    private static Node startProvider() {
        ServiceConfig<Shelf> shelf = service(Shelf.class, SHELF);
        shelf.setProtocolIds("tri");
        return guarded(
                "inventory",
                application("inventory", FrameworkModel.defaultModel(), PORTS)
                        .service(service(Inventory.class, WAREHOUSE))
                        .service(shelf));
    }

    /** An application that has not started. Each has a Dubbo of its own, as if it were alone in its JVM. */
    static DubboBootstrap application(String name, FrameworkModel dubbo, Map<String, Integer> ports) {
        Node.tolerateTriplesRace();
        ApplicationConfig application = new ApplicationConfig(name);
        application.setQosEnable(false);
        application.setLogger("slf4j");
        ProviderConfig provider = new ProviderConfig();
        provider.setHost("dubbo.test");
        DubboBootstrap bootstrap = DubboBootstrap.newInstance(dubbo)
                .application(application)
                .registry(new RegistryConfig("N/A"))
                .provider(provider);
        ports.forEach((protocol, port) -> {
            ProtocolConfig config = new ProtocolConfig(protocol, port);
            config.setId(protocol);
            config.setHost("dubbo.test");
            bootstrap.protocol(config);
        });
        return bootstrap;
    }

    static <T> ServiceConfig<T> service(Class<T> type, T implementation) {
        ServiceConfig<T> service = new ServiceConfig<>();
        service.setInterface(type);
        service.setRef(implementation);
        return service;
    }

    private static Node guarded(String name, DubboBootstrap application) {
        ManualTimeSource time = new ManualTimeSource();
        Sentinel engine = Sentinel.builder().appName(name).timeSource(time).build();
        ModuleModel module = application.getApplicationModel().getDefaultModule();
        DubboAdapterConfig.of(module).setEngine(engine);
        application.start();
        return new Node(module, engine, time);
    }

    static String url(String protocol) {
        return protocol + "://dubbo.test:" + PORTS.get(protocol);
    }

    static Inventory inventory(String protocol) {
        return ORDERS_REFERENCES.computeIfAbsent(protocol, unused -> CONSUMER.refer(url(protocol), reference -> {}));
    }

    /** The provider's reference to itself. */
    static Inventory own(String protocol) {
        return OWN_REFERENCES.computeIfAbsent(
                protocol,
                unused -> protocol.equals("injvm")
                        ? PROVIDER.refer(null, reference -> reference.setScope(null))
                        : PROVIDER.refer(url(protocol), reference -> {}));
    }

    static void startAfresh() {
        PROVIDER.startAfresh();
        CONSUMER.startAfresh();
    }
}
