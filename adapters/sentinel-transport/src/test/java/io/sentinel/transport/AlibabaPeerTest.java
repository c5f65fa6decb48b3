package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sentinel.it.contract.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Alibaba's client listens on every address, so it runs in a network namespace that has only loopback. */
class AlibabaPeerTest extends Connected {

    private static final List<String> ISOLATED =
            List.of("unshare", "-rn", "sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec \"$@\"", "-");

    /** These depend on the moment of asking. */
    private static final Set<String> VARYING =
            Set.of("id", "parentId", "timestamp", "averageRt", "passQps", "successQps", "totalQps");

    @TempDir
    Path home;

    private boolean runIsolated(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Stream.concat(ISOLATED.stream(), Stream.of(command)).toList())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("output").toFile())
                .start();
        try {
            return process.waitFor(50, TimeUnit.SECONDS) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }

    private boolean canIsolate() throws InterruptedException {
        try {
            return runIsolated("true");
        } catch (IOException e) {
            return false;
        }
    }

    @Test
    void ourRepliesSayWhatThoseOfAlibabasClientSay() throws Exception {
        assumeTrue(canIsolate(), "This needs unshare, ip, and the right to make a network namespace");
        Path file = home.resolve("replies.json");
        boolean ran = runIsolated(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + home,
                "-Djdk.net.hosts.file="
                        + Files.writeString(home.resolve("hosts"), "127.0.0.1 localhost " + Host.name()),
                "-cp",
                System.getProperty("java.class.path"),
                AlibabaPeer.class.getName(),
                file.toString());
        assertThat(ran).as(Files.readString(home.resolve("output"))).isTrue();
        Iterator<JsonNode> theirs = DashboardApi.JSON.readTree(file.toFile()).iterator();

        DashboardClient client = connect(to(dashboard(StandIn.ALIBABA)).commandPort(Ports.free()));
        client.awaitFirstRules(Duration.ofSeconds(20));
        call("search", 1);
        finishSecond();

        for (String request : Stream.concat(AlibabaPeer.SETUP.stream(), AlibabaPeer.QUESTIONS.stream())
                .toList()) {
            compare(
                    request,
                    Wire.send(client.status().commandPort(), request),
                    theirs.next().asText());
        }
    }

    private static void compare(String request, String ours, String theirs) throws IOException {
        if (request.equals(AlibabaPeer.METRIC)) {
            String timeAndLatency = "\\d{10}000((?:\\|[^|]+){5})\\|\\d+";
            assertThat(ours.replaceFirst(timeAndLatency, "$1")).isEqualTo(theirs.replaceFirst(timeAndLatency, "$1"));
        } else if (theirs.startsWith("200 [")) {
            JsonNode ourItems = DashboardApi.JSON.readTree(ours.substring(4));
            JsonNode theirItems = DashboardApi.JSON.readTree(theirs.substring(4));
            assertThat(ourItems).as(request).hasSameSizeAs(theirItems).isNotEmpty();
            for (int i = 0; i < theirItems.size(); i++) {
                assertThat(fields(ourItems.get(i))).as(request).containsAllEntriesOf(fields(theirItems.get(i)));
            }
        } else {
            assertThat(ours).as(request).isEqualTo(theirs);
        }
    }

    private static Map<String, Object> fields(JsonNode item) {
        Map<String, Object> fields = new TreeMap<>();
        ((ObjectNode) item)
                .properties()
                .forEach(field -> fields.put(
                        field.getKey(),
                        VARYING.contains(field.getKey()) ? field.getValue().getNodeType() : field.getValue()));
        return fields;
    }
}
