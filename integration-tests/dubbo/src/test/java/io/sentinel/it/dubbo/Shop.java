package io.sentinel.it.dubbo;

import com.example.inventory.Inventory;
import com.example.inventory.Warehouse;
import io.sentinel.Sentinel;
import io.sentinel.it.contract.Ports;
import io.sentinel.time.ManualTimeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.dubbo.config.annotation.DubboReference;
import org.apache.dubbo.config.annotation.DubboService;
import org.apache.dubbo.config.spring.context.DubboSpringInitCustomizerHolder;
import org.apache.dubbo.config.spring.context.annotation.EnableDubbo;
import org.apache.dubbo.rpc.model.FrameworkModel;
import org.apache.dubbo.rpc.model.ModuleModel;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Two applications on the starter's defaults, which the tests share: {@code orders} calls {@code inventory}. */
final class Shop {

    static final Map<String, Integer> PORTS = Map.of("dubbo", Ports.free(), "tri", Ports.free());

    private static final ConfigurableApplicationContext INVENTORY = startProvider(
            "inventory", PORTS, Both.class, "inventory.dubbo=" + url("dubbo"), "inventory.tri=" + url("tri"));
    private static final ConfigurableApplicationContext ORDERS =
            start("orders", Consumer.class, "inventory.dubbo=" + url("dubbo"), "inventory.tri=" + url("tri"));

    static final Node PROVIDER = node(INVENTORY);
    static final Node CONSUMER = node(ORDERS);
    static final Warehouse WAREHOUSE = INVENTORY.getBean(Warehouse.class);

    private Shop() {}

    static ConfigurableApplicationContext startProvider(
            String name, Map<String, Integer> ports, Class<?> source, String... properties) {
        List<String> all = new ArrayList<>(List.of(properties));
        ports.forEach((protocol, port) -> Stream.of("name=" + protocol, "host=dubbo.test", "port=" + port)
                .forEach(setting -> all.add("dubbo.protocols." + protocol + "." + setting)));
        return start(name, source, all.toArray(String[]::new));
    }

    /**
     * Each application has a Dubbo of its own, as if it were alone in its JVM. The provider has the default one, as
     * Triple looks there for the classes that it may send.
     */
    static ConfigurableApplicationContext start(String name, Class<?> source, String... properties) {
        Node.tolerateTriplesRace();
        FrameworkModel dubbo = source == Both.class ? FrameworkModel.defaultModel() : new FrameworkModel();
        DubboSpringInitCustomizerHolder.get()
                .addCustomizer(
                        context -> context.setModuleModel(dubbo.newApplication().getDefaultModule()));
        return new SpringApplicationBuilder(Base.class, source)
                .properties("spring.application.name=" + name)
                .properties(properties)
                .registerShutdownHook(false)
                .run();
    }

    static Node node(ConfigurableApplicationContext application) {
        return new Node(
                application.getBean(ModuleModel.class),
                application.getBean(Sentinel.class),
                application.getBean(ManualTimeSource.class));
    }

    static String url(String protocol) {
        return protocol + "://dubbo.test:" + PORTS.get(protocol);
    }

    static Inventory inventory(String protocol) {
        return ORDERS.getBean(Consumer.class).over(protocol);
    }

    /** The provider's reference to itself. */
    static Inventory own(String protocol) {
        return protocol.equals("injvm")
                ? INVENTORY.getBean(Both.class).local
                : INVENTORY.getBean(Consumer.class).over(protocol);
    }

    static void startAfresh() {
        PROVIDER.startAfresh();
        CONSUMER.startAfresh();
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableDubbo(scanBasePackages = "com.example.inventory")
    static class Base {

        @Bean
        static ManualTimeSource time() {
            return new ManualTimeSource();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Provider {

        @Bean
        @DubboService(interfaceClass = Inventory.class)
        Warehouse warehouse() {
            return new Warehouse();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Consumer {

        @DubboReference(url = "${inventory.dubbo}", scope = "remote")
        Inventory overDubbo;

        @DubboReference(url = "${inventory.tri}", scope = "remote")
        Inventory overTriple;

        Inventory over(String protocol) {
            return protocol.equals("tri") ? overTriple : overDubbo;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import({Provider.class, Consumer.class})
    static class Both {

        @DubboReference
        Inventory local;
    }
}
