package io.sentinel.it.sources;

import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.datasource.zookeeper.ZooKeeperStore;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.servers.Link;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;

class ZooKeeperIT extends SourceContract {

    private ZooKeeper admin;

    @Override
    Link startServer() throws Exception {
        Map<String, Object> loopbackOnly = Map.of("clientPortAddress", "127.0.0.1", "admin.enableServer", "false");
        InstanceSpec spec = new InstanceSpec(
                directory.toFile(),
                Ports.free(),
                Ports.free(),
                Ports.free(),
                false,
                -1,
                -1,
                -1,
                loopbackOnly,
                "127.0.0.1");
        TestingServer server = closedAtTheEnd(new TestingServer(spec, true));
        admin = closedAtTheEnd(new ZooKeeper(server.getConnectString(), 60_000, event -> {}));
        eventually().until(() -> admin.getState().isConnected());
        admin.addAuthInfo("digest", ("ops:" + SECRET).getBytes(StandardCharsets.UTF_8));
        admin.create("/sentinel", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        return new Link(server.getPort());
    }

    private String path() {
        return "/sentinel/" + key;
    }

    @Override
    RuleStore store() {
        return new ZooKeeperStore(link.address(), path(), "ops", SECRET);
    }

    @Override
    List<String> properties() {
        return List.of(
                "zk.server-addr=" + link.address(),
                "zk.path=/ignored",
                "zk.group-id=sentinel",
                "zk.data-id=" + key,
                "zk.username=ops",
                "zk.password=" + SECRET);
    }

    @Override
    void put(String document) throws Exception {
        byte[] data = document.getBytes(StandardCharsets.UTF_8);
        if (admin.exists(path(), false) == null) {
            admin.create(path(), data, ZooDefs.Ids.CREATOR_ALL_ACL, CreateMode.PERSISTENT);
        } else {
            admin.setData(path(), data, -1);
        }
    }

    @Override
    void delete() throws Exception {
        admin.delete(path(), -1);
    }

    @Test
    void aNodeThatMayNotBeReadIsAProblem() throws Exception {
        put(document("hidden"));

        attach(new ZooKeeperStore(link.address(), path()), NEVER);

        awaitProblem("NoAuth");
    }
}
