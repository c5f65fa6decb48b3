package io.sentinel.dubbo;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static io.sentinel.it.dubbo.Node.FIND;
import static io.sentinel.it.dubbo.Node.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.inventory.Inventory;
import com.example.inventory.Warehouse;
import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.dubbo.Node;
import io.sentinel.rule.AuthorityRule;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.dubbo.config.ApplicationConfig;
import org.apache.dubbo.config.ProtocolConfig;
import org.apache.dubbo.config.ReferenceConfig;
import org.apache.dubbo.config.RegistryConfig;
import org.apache.dubbo.config.ServiceConfig;
import org.apache.dubbo.config.bootstrap.DubboBootstrap;
import org.apache.dubbo.metadata.MetadataService;
import org.apache.dubbo.rpc.AsyncRpcResult;
import org.apache.dubbo.rpc.RpcContext;
import org.apache.dubbo.rpc.RpcStatus;
import org.apache.dubbo.rpc.model.FrameworkModel;
import org.apache.dubbo.rpc.model.ModuleModel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

/** Plain Dubbo, whose provider handles calls on its I/O threads, with both naming options on. */
class DirectDispatchTest {

    private static final Map<String, String> SETTINGS = Map.of(
            "csp.sentinel.dubbo.resource.use.prefix", "true",
            "csp.sentinel.dubbo.resource.consumer.prefix", "out:",
            "csp.sentinel.dubbo.interface.group.version.enabled", "true");
    private static final String PROVIDED = "dubbo:provider:" + SERVICE + ":2.0::find(java.lang.String)";
    private static final String PROVIDED_LATER = PROVIDED.replace("find", "findLater");
    private static final String CONSUMED = "out:" + SERVICE + ":2.0::find(java.lang.String)";
    private static final int PORT = Ports.free();
    private static final String URL = "dubbo://dubbo.test:" + PORT;

    private static Node node;
    private static ServiceConfig<Inventory> service;
    private static Inventory inventory;
    private static DubboResources resources;

    private static ModuleModel start(String name, int port, ServiceConfig<?>... services) {
        ApplicationConfig application = new ApplicationConfig(name);
        application.setQosEnable(false);
        ProtocolConfig protocol = new ProtocolConfig("dubbo", port);
        protocol.setHost("dubbo.test");
        protocol.setDispatcher("direct");
        DubboBootstrap bootstrap = DubboBootstrap.newInstance(new FrameworkModel())
                .application(application)
                .registry(new RegistryConfig("N/A"))
                .protocol(protocol);
        Arrays.stream(services).forEach(bootstrap::service);
        return bootstrap.start().getApplicationModel().getDefaultModule();
    }

    private static <T> ServiceConfig<T> service(Class<T> type, T implementation) {
        ServiceConfig<T> config = new ServiceConfig<>();
        config.setInterface(type);
        config.setRef(implementation);
        config.setVersion("2.0");
        config.setExecutes(100);
        return config;
    }

    @BeforeAll
    static void startApplication() {
        Node.tolerateTriplesRace();
        SETTINGS.forEach(System::setProperty);
        try {
            service = service(Inventory.class, new Warehouse());
            ManualTimeSource time = new ManualTimeSource();
            Sentinel sentinel = Sentinel.builder().timeSource(time).build();
            ModuleModel module =
                    start("plain", PORT, service, service(MetadataService.class, Mockito.mock(MetadataService.class)));
            DubboAdapterConfig.of(module).setEngine(sentinel);
            node = new Node(module, sentinel, time);
            inventory = refer(reference -> {});
            resources = new DubboResources(module);
        } finally {
            SETTINGS.keySet().forEach(System::clearProperty);
        }
    }

    private static <T> T refer(Consumer<ReferenceConfig<T>> settings) {
        return node.refer(URL, settings.andThen(reference -> reference.setVersion("2.0")));
    }

    @BeforeEach
    @AfterEach
    void startAfresh() {
        DubboAdapterGlobalConfig.setProviderFallback(null);
        DubboAdapterGlobalConfig.setConsumerFallback(null);
        DubboAdapterGlobalConfig.setOriginParser(null);
        node.startAfresh();
    }

    @Test
    void namesTakeTheirPrefixVersionAndGroupFromTheSettings() {
        assertThat(inventory.find("context")).isEqualTo(PROVIDED + " from plain");

        node.assertEnded(PROVIDED, 1, 1, 0);
        node.assertEnded(CONSUMED, 1, 1, 0);
        node.assertEnded("out:" + SERVICE + ":2.0:", 1, 1, 0);
    }

    @Test
    void bothSidesAreListedUnderTheNamesThatCallsHave() {
        refer(reference -> reference.setGeneric("true"));

        assertThat(resources.names())
                .contains(PROVIDED, PROVIDED_LATER, CONSUMED, "out:" + SERVICE + ":2.0:")
                .allMatch(name -> name.contains(SERVICE + ":2.0:"))
                .noneMatch(name -> name.contains("$"));
    }

    @Test
    void aModuleWithNoEngineUsesTheCurrentOne() {
        try (Sentinel current = Sentinel.builder().build().register()) {
            current.rules().load(FlowRule.rate(FIND, 0));
            Inventory other = new Node(start("other", Ports.free()), current, null)
                    .refer(URL, reference -> reference.setVersion("2.0"));

            assertThatThrownBy(() -> other.find("a")).isInstanceOf(FlowException.class);
        }
    }

    @Test
    void globalCallbacksApply() {
        DubboAdapterGlobalConfig.setOriginParser(
                (invoker, invocation) -> invocation.getAttachment("dubboApplication") + "!");
        DubboAdapterGlobalConfig.setProviderFallback(
                (invoker, invocation, refusal) -> AsyncRpcResult.newDefaultAsyncResult("provider", invocation));
        DubboAdapterGlobalConfig.setConsumerFallback(
                (invoker, invocation, refusal) -> AsyncRpcResult.newDefaultAsyncResult("consumer", invocation));

        node.load(AuthorityRule.deny(PROVIDED, "plain!"));
        assertThat(inventory.find("a")).isEqualTo("provider");
        node.load(FlowRule.rate(CONSUMED, 0));
        assertThat(inventory.find("a")).isEqualTo("consumer");
    }

    @Test
    void aQueuedCallLeavesTheIoThreadFreeAndKeepsItsAttachments() {
        node.load(FlowRule.rate(PROVIDED_LATER, 1).queueing(Duration.ofSeconds(5)));
        assertThat(inventory.findLater("thread"))
                .succeedsWithin(PATIENCE)
                .asString()
                .contains("NettyServerWorker");
        long before = node.time().nanoTime();

        RpcContext.getClientAttachment().setAttachment("tenant", "acme");
        CompletableFuture<String> queued = inventory
                .findLater("attachment")
                .thenApply(tenant ->
                        tenant + " on " + RpcContext.getClientResponseContext().getAttachment("shelf"));

        // This call shares the connection, and so the thread, of the one that waits.
        assertThat(inventory.find("a")).isEqualTo("found a");
        assertThat(node.time().nanoTime()).isEqualTo(before);
        assertThat(queued).isNotDone();
        node.time().advance(Duration.ofSeconds(1));
        assertThat(queued).succeedsWithin(PATIENCE).isEqualTo("acme on 7");
        node.assertEnded(PROVIDED_LATER, 2, 2, 0);
    }

    @Test
    void refusalsDoNotUpsetDubbosOwnConcurrencyLimit() {
        node.load(FlowRule.rate(PROVIDED, 0));

        assertThatThrownBy(() -> inventory.find("a")).isInstanceOf(FlowException.class);

        assertThat(service.getExportedUrls())
                .isNotEmpty()
                .extracting(url -> RpcStatus.getStatus(url, "find"))
                .allMatch(status -> status.getActive() == 0)
                .anyMatch(status -> status.getTotal() > 0);
    }

    @Test
    void aCallWithinTheJvmIsRefusedAlike() {
        Inventory local = node.refer(null, reference -> {
            reference.setScope("local");
            reference.setVersion("2.0");
        });
        assertThat(local.find("a")).isEqualTo("found a");
        node.load(FlowRule.rate(PROVIDED, 0));

        assertThatThrownBy(() -> local.find("a")).isInstanceOf(FlowException.class);
    }

    @Test
    void theMetadataServiceIsNotGuarded() {
        MetadataService metadata = refer(reference -> reference.setInterface(MetadataService.class));
        node.load(SystemRule.rate(0));

        assertThat(metadata.serviceName()).isNull();
        assertThat(node.engine().statistics().names()).noneMatch(name -> name.contains("Metadata"));
    }
}
