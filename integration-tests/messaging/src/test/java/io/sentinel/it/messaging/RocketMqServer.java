package io.sentinel.it.messaging;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.apache.rocketmq.auth.config.AuthConfig;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.store.DefaultMessageStore;
import org.apache.rocketmq.store.config.MessageStoreConfig;
import org.apache.rocketmq.store.ha.DefaultHAService;
import org.springframework.test.util.ReflectionTestUtils;

/** RocketMQ's name server and broker. The arguments are their ports, one to open when they are ready, and the topics. */
final class RocketMqServer {

    static final String BROKER = "broker";

    private RocketMqServer() {}

    public static void main(String[] args) throws Exception {
        List<String> arguments = List.of(args);
        Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {
            System.getLogger("server").log(System.Logger.Level.ERROR, "The broker did not start", thrown);
            Runtime.getRuntime().halt(1);
        });
        System.setProperty(RemotingCommand.REMOTING_VERSION_KEY, "" + MQVersion.CURRENT_VERSION);
        NamesrvController names = new NamesrvController(new NamesrvConfig(), onLoopback(arguments.get(0)));
        names.initialize();
        names.start();

        BrokerConfig config = new BrokerConfig();
        config.setBrokerName(BROKER);
        config.setBrokerIP1("127.0.0.1");
        config.setBrokerIP2("127.0.0.1");
        config.setNamesrvAddr("127.0.0.1:" + arguments.get(0));
        config.setBrokerFastFailureEnable(false);
        MessageStoreConfig store = new MessageStoreConfig();
        store.setMappedFileSizeCommitLog(8 << 20);
        store.setMappedFileSizeConsumeQueue(100_000);
        store.setMaxHashSlotNum(1000);
        store.setMaxIndexNum(20_000);
        store.setTimerWheelEnable(false);
        store.setOsPageCacheBusyTimeOutMills(30_000);
        BrokerController broker = new BrokerController(
                config, onLoopback(arguments.get(1)), new NettyClientConfig(), store, new AuthConfig());
        broker.initialize();
        // Replication would listen on every address, and the second server on a port that nobody has reserved.
        DefaultHAService noReplication = new DefaultHAService() {
            @Override
            public void start() {}
        };
        noReplication.init((DefaultMessageStore) broker.getMessageStore());
        ReflectionTestUtils.setField(broker.getMessageStore(), "haService", noReplication);
        ((NettyServerConfig) ReflectionTestUtils.getField(broker.getFastRemotingServer(), "nettyServerConfig"))
                .setListenPort(0);
        for (String topic : arguments.subList(3, arguments.size())) {
            // The broker makes the latter two when they are first needed, and clients then take up to 30 s to find
            // them.
            for (String name : List.of(topic, "%RETRY%" + topic, "%DLQ%" + topic)) {
                int queues = name.equals("shared") ? 2 : 1;
                broker.getTopicConfigManager()
                        .updateTopicConfig(
                                new TopicConfig(name, queues, queues, PermName.PERM_READ | PermName.PERM_WRITE));
            }
        }
        broker.start();
        // The broker registers only with name servers that a background scan has found, and next tries after 10 s.
        while (names.getRouteInfoManager().pickupTopicRouteData(arguments.get(3)) == null) {
            Thread.sleep(50);
            broker.registerBrokerAll(true, false, true);
        }

        try (ServerSocket ready =
                new ServerSocket(Integer.parseInt(arguments.get(2)), 1, InetAddress.getLoopbackAddress())) {
            ready.accept().close();
        }
    }

    private static NettyServerConfig onLoopback(String port) {
        NettyServerConfig config = new NettyServerConfig();
        config.setBindAddress("127.0.0.1");
        config.setListenPort(Integer.parseInt(port));
        return config;
    }
}
