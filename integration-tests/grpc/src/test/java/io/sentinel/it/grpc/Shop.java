package io.sentinel.it.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.sentinel.Sentinel;
import io.sentinel.it.contract.Ports;
import io.sentinel.time.ManualTimeSource;
import java.util.NoSuchElementException;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;

/** Two applications on the starter's defaults, which the tests share: {@code 订单} calls {@code catalogue}. */
final class Shop {

    static final int PORT = Ports.free();

    private static final ConfigurableApplicationContext CATALOGUE = start("catalogue", PORT, Server.class);
    static final ConfigurableApplicationContext ORDERS = start("订单", Ports.free(), Base.class);

    static final Node SERVER = node(CATALOGUE);
    static final Node CLIENT = node(ORDERS);
    static final Catalogue SERVICE = CATALOGUE.getBean(Catalogue.class);
    static final Channel CHANNEL = channel(ORDERS, PORT);

    /** The server's own client, to itself. */
    static final Channel LOOP = channel(CATALOGUE, PORT);

    private Shop() {}

    static ConfigurableApplicationContext start(String name, int port, Class<?> source, String... properties) {
        String host = SpringBootVersion.getVersion().startsWith("3.") ? "host" : "address";
        return new SpringApplicationBuilder(Base.class, source)
                .properties(
                        "spring.application.name=" + name,
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "spring.grpc.server." + host + "=127.0.0.1",
                        "spring.grpc.server.port=" + port)
                .properties(properties)
                .registerShutdownHook(false)
                .run();
    }

    static Node node(ConfigurableApplicationContext application) {
        return new Node(application.getBean(Sentinel.class), application.getBean(ManualTimeSource.class));
    }

    static Channel channel(ConfigurableApplicationContext application, int port) {
        return application.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port);
    }

    static String find(Channel channel, String request) {
        return ClientCalls.blockingUnaryCall(channel, Catalogue.FIND, CallOptions.DEFAULT, request);
    }

    static void startAfresh() {
        SERVER.startAfresh();
        CLIENT.startAfresh();
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {

        @Bean
        static ManualTimeSource time() {
            return new ManualTimeSource();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Server {

        @Bean
        Catalogue catalogue() {
            return new Catalogue();
        }

        @Bean
        GrpcExceptionHandler notFound() {
            return thrown -> thrown instanceof NoSuchElementException ? Status.NOT_FOUND.asException() : null;
        }
    }
}
