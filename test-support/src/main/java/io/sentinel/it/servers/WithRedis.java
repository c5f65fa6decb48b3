package io.sentinel.it.servers;

import static io.sentinel.it.contract.Patience.PATIENCE;
import static org.awaitility.Awaitility.await;

import io.sentinel.it.contract.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that starts Redis servers of its own. They, and all else that it opens, are closed when it ends. */
public abstract class WithRedis {

    @TempDir
    protected Path temp;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    protected <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    protected Redis redis(String... configuration) throws IOException {
        return closing(new Redis(temp, configuration));
    }

    /** Three masters. */
    protected List<Redis> cluster(String... configuration) throws IOException {
        List<Redis> nodes = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Stream<String> common =
                    Stream.of("cluster-enabled yes", "cluster-port " + Ports.free(), "cluster-announce-ip 127.0.0.1");
            nodes.add(redis(Stream.concat(common, Stream.of(configuration)).toArray(String[]::new)));
        }
        Redis.run(
                "redis-cli",
                "--cluster",
                "create",
                "127.0.0.1:" + nodes.get(0).port,
                "127.0.0.1:" + nodes.get(1).port,
                "127.0.0.1:" + nodes.get(2).port,
                "--cluster-yes");
        await().atMost(PATIENCE)
                .until(() -> nodes.stream()
                        .allMatch(node -> node.cli("cluster", "info").contains("cluster_state:ok")));
        return nodes;
    }

    @AfterEach
    protected void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
