package io.sentinel.it.messaging;

import io.sentinel.it.contract.Ports;
import io.sentinel.it.servers.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Real brokers, each a small process of its own that listens on loopback alone. */
final class Brokers {

    private Brokers() {}

    /** Kafka's own server, as its embedded test broker cannot be told which address to listen on. */
    static ServerProcess kafka(Path directory, int port) throws IOException {
        Path data = Files.createDirectory(directory.resolve("data"));
        Files.writeString(data.resolve("meta.properties"), "version=1\nnode.id=1\ncluster.id=c2VudGluZWwtdGVzdHMtMQ\n");
        Files.writeString(directory.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                log.dirs=data
                listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
                advertised.listeners=PLAINTEXT://127.0.0.1:%1$d
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%2$d
                group.initial.rebalance.delay.ms=0
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                log.cleaner.dedupe.buffer.size=2000000
                log.index.size.max.bytes=65536
                """.formatted(port, Ports.free()));
        return new ServerProcess(java(directory, "kafka.Kafka", List.of("server.properties")), directory, port);
    }

    /** Erlang's port mapper, which RabbitMQ would otherwise start on every address, and leave running. */
    static ServerProcess portMapper(Path directory, int port) throws IOException {
        ProcessBuilder command = new ProcessBuilder("epmd", "-address", "127.0.0.1", "-port", "" + port);
        return new ServerProcess(command, Files.createDirectory(directory.resolve("epmd")), port);
    }

    static ServerProcess rabbit(Path directory, int port, int portMapper) throws IOException {
        Files.writeString(directory.resolve("rabbitmq.conf"), "listeners.tcp.1 = 127.0.0.1:" + port + "\n");
        Files.writeString(directory.resolve("plugins"), "[].");
        // The command on the path would switch to the user of the system's own broker.
        ProcessBuilder command = new ProcessBuilder("/usr/lib/rabbitmq/bin/rabbitmq-server");
        Map<String, String> environment = command.environment();
        environment.put("HOME", directory.toString());
        environment.put("RABBITMQ_NODENAME", "sentinel@localhost");
        environment.put("RABBITMQ_CONF_ENV_FILE", directory.resolve("none").toString());
        environment.put(
                "RABBITMQ_CONFIG_FILE", directory.resolve("rabbitmq.conf").toString());
        environment.put(
                "RABBITMQ_ENABLED_PLUGINS_FILE", directory.resolve("plugins").toString());
        environment.put("RABBITMQ_MNESIA_BASE", directory.resolve("data").toString());
        environment.put("RABBITMQ_LOG_BASE", directory.resolve("log").toString());
        // A node that has its name from the start skips RabbitMQ's test of a distribution port on every address.
        environment.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-sname sentinel@localhost");
        environment.put("ERL_EPMD_PORT", "" + portMapper);
        // Every Erlang process reads this, also the short-lived one that RabbitMQ starts to get a port mapper.
        environment.put("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +S 1 +sbwt none");
        // The script then becomes the broker, so that ending the process ends the broker.
        environment.put("RUNNING_UNDER_SYSTEMD", "true");
        return new ServerProcess(command, directory, port);
    }

    /** A name server on {@code port}, and a broker with these topics. */
    static ServerProcess rocketMq(Path directory, int port, List<String> topics) throws IOException {
        int ready = Ports.free();
        List<String> arguments = new ArrayList<>(List.of("" + port, "" + Ports.free(), "" + ready));
        arguments.addAll(topics);
        return new ServerProcess(java(directory, RocketMqServer.class.getName(), arguments), directory, ready);
    }

    private static ProcessBuilder java(Path home, String main, List<String> arguments) throws IOException {
        Files.writeString(home.resolve("logback.xml"), """
                <configuration>
                  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                    <encoder><pattern>%level %logger %msg%n</pattern></encoder>
                  </appender>
                  <root level="warn"><appender-ref ref="out"/></root>
                </configuration>
                """);
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + home,
                "-Dlogback.configurationFile=logback.xml",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
                main);
        command.command().addAll(arguments);
        command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return command;
    }
}
