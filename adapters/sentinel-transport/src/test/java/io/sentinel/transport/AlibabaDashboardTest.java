package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.sentinel.datasource.FileWritableDataSource;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.it.contract.Ports;
import io.sentinel.rule.FlowRule;
import io.sentinel.transport.StandIn.Answer;
import io.sentinel.transport.util.WritableDataSourceRegistry;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlibabaDashboardTest extends Connected {

    private StandIn dashboard;
    private int port;

    @BeforeEach
    void startDashboard() throws IOException {
        dashboard = dashboard(StandIn.ALIBABA);
        port = Ports.free();
    }

    private void join() {
        DashboardClient client =
                connect(to(dashboard).commandPort(port).token("s3cret").heartbeatInterval(Duration.ofMillis(50)));
        client.awaitFirstRules(Duration.ofSeconds(20));
        port = client.status().commandPort();
    }

    private String send(String request) throws IOException {
        return Wire.send(port, request);
    }

    private String get(String command) throws IOException {
        return send(Wire.get(command));
    }

    private String post(String command, String data) throws IOException {
        return send(Wire.post(command, data));
    }

    private JsonNode json(String command) throws IOException {
        return DashboardApi.JSON.readTree(get(command).substring(4));
    }

    @Test
    void announcesThePortThatItGetsWhenTheFirstIsTaken() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = taken.getLocalPort();
            join();
            until(() -> dashboard.heartbeats.size() > 1);

            assertThat(port).isGreaterThan(taken.getLocalPort());
            assertThat(dashboard.heartbeats.get(dashboard.heartbeats.size() - 1))
                    .containsAllEntriesOf(Map.of(
                            "app", "商店 & co", "app_type", "0", "ip", "127.0.0.1", "port", "" + port, "v", "1.8.9"))
                    .containsKeys("hostname", "version");
            assertThat(dashboard.heartbeats).noneMatch(beat -> beat.get("port").equals("" + taken.getLocalPort()));
            assertThat(dashboard.credentials).containsExactly("/registry/machine null");
            assertThat(get("getRules?type=FLOW")).isEqualTo("200 []");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            404 | {"success":true,"code":0}                 | status 404
            302 | ''                                        | status 302
            200 | <html>Log in</html>                       | not a dashboard's
            200 | {}                                        | not a dashboard's
            200 | {"success":false,"code":-1,"msg":"no ip"} | rejected: no ip
            """)
    void nothingButAnAcceptedHeartbeatOpensThePort(int status, String body, String problem) {
        dashboard.heartbeatAnswer = new Answer(status, body);
        join();

        assertThat(problem()).contains(problem);
        assertThat(ourThreads()).noneMatch(name -> name.contains("command"));
    }

    @Test
    void aRejectionFailsOver() throws IOException {
        StandIn rejecting = dashboard(new Answer(200, "{\"success\":false,\"code\":-1}"));
        connect(to(rejecting, dashboard).commandPort(port)).awaitFirstRules(Duration.ofSeconds(20));

        assertThat(dashboard.heartbeats).isNotEmpty();
        assertThat(problem()).isEmpty();
    }

    @Test
    void thePortClosesAndTheRulesStayWhenOurDashboardTakesOver() throws IOException {
        join();
        post("setRules?type=flow", "[{\"resource\":\"search\",\"count\":2}]");

        dashboard.heartbeatAnswer = StandIn.OURS;
        until(() -> dashboard.stored.stream()
                .anyMatch(report -> !report.applied().keptTypes().isEmpty()));

        assertThatThrownBy(() -> get("jsonTree")).isInstanceOf(ConnectException.class);
        assertThat(call("search", 5)).isEqualTo(2);
    }

    @Test
    void hangsUpOnAnyOtherAddress() throws IOException {
        join();
        try (Socket stranger = new Socket()) {
            try {
                stranger.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), 0));
            } catch (IOException e) {
                Assumptions.abort("This system has only one loopback address");
            }
            stranger.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            stranger.setSoTimeout(5000);

            assertThat(stranger.getInputStream().read()).isEqualTo(-1);
        }
        assertThat(get("getRules?type=flow")).isEqualTo("200 []");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            setRules?type=flow | getRules?type=flow | [{"resource":"价格 a+b%20","regex":true,"count":2}] | 价格 a+b%20
            setRules?type=degrade | getRules?type=degrade | [{"resource":"r","grade":2,"count":2,"timeWindow":30}] | "timeWindow":30
            setRules?type=system | getRules?type=system | [{"qps":70,"avgRt":-1,"maxThread":-1,"highestSystemLoad":-1,"highestCpuUsage":-1}] | "qps":70
            setRules?type=authority | getRules?type=authority | [{"resource":"r","limitApp":"a,b","strategy":1}] | a,b
            setRules?type=quota | getRules?type=quota | [{"name":"api","paths":["/api/**"],"limits":["10/s"]}] | "limits":["10/s"]
            setParamFlowRules | getParamFlowRules | [{"resource":"r","paramIdx":1,"count":2}] | "paramIdx":1
            gateway/updateRules | gateway/getRules | [{"resource":"route","count":2,"intervalSec":60}] | "intervalSec":60
            gateway/updateApiDefinitions | gateway/getApiDefinitions | [{"apiName":"a","predicateItems":[{"pattern":"/a"}]}] | /a
            """)
    void everyTypeIsWrittenAndReadBack(String write, String read, String data, String expected) throws IOException {
        join();

        assertThat(post(write, data)).isEqualTo("200 success");
        assertThat(get(read)).startsWith("200 [{").contains(expected);
    }

    @Test
    void badRequestsAreRefusedAndChangeNothing() throws IOException {
        join();
        post("setRules?type=flow", "[{\"resource\":\"search\",\"count\":2}]");
        String form = "POST /setRules?type=flow HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n";

        assertThat(get("setRules?type=flow")).startsWith("400 data is missing");
        assertThat(post("setRules?type=flow", "[{\"resource\":\"a\",\"count\":-1}]"))
                .startsWith("400")
                .contains("count is -1");
        assertThat(get("setRules?type=flow&data=%zz")).startsWith("400");
        assertThat(get("setSwitch?value=false")).isEqualTo("400 Unknown command `setSwitch`");
        assertThat(get("metric?startTime=soon")).startsWith("400 startTime");
        assertThat(send(form + "Content-Length: 9999999999\r\n\r\ndata=[]")).startsWith("413");
        assertThat(send(form + "Origin: http://127.0.0.1\r\nContent-Length: 7\r\n\r\ndata=[]"))
                .startsWith("403");
        assertThat(get("jsonTree?" + "a".repeat(CommandCall.MAX_HEAD_BYTES))).startsWith("431");
        assertThat(send("hello\r\n\r\n")).startsWith("400");
        assertThat(call("search", 5)).isEqualTo(2);
    }

    @Test
    void savingTakesOverOnlyTheResourcesThatWereEdited() throws IOException {
        FlowRule kept = FlowRule.rate("kept", 1);
        FlowRule shadow = FlowRule.rate("trial", 1).setShadow(true);
        sentinel.rules().load(kept, FlowRule.rate("edited", 1), shadow);
        join();
        assertThat(json("getRules?type=flow").findValuesAsText("resource")).containsExactlyInAnyOrder("kept", "edited");

        post("setRules?type=flow", RuleCodec.write(List.of(kept, FlowRule.rate("edited", 3))));
        sentinel.rules().load(FlowRule.rate("kept", 2), FlowRule.rate("edited", 2));

        assertThat(call("kept", 5)).isEqualTo(2);
        assertThat(call("edited", 5)).isEqualTo(3);
    }

    @Test
    void pushedRulesAreSavedAndAFailureToSaveIsSaid(@TempDir Path folder) throws IOException {
        join();
        File file = folder.resolve("flow.json").toFile();
        String rules = RuleCodec.write(List.of(FlowRule.rate("search", 2)));
        try {
            WritableDataSourceRegistry.registerFlowDataSource(new FileWritableDataSource<>(file, RuleCodec::write));
            assertThat(post("setRules?type=flow", rules)).isEqualTo("200 success");
            assertThat(file).hasContent(rules);

            WritableDataSourceRegistry.registerFlowDataSource(new FileWritableDataSource<>(file, unused -> {
                throw new IllegalStateException("cannot encode");
            }));
            assertThat(post("setRules?type=flow", "[]")).isEqualTo("200 partial success (write data source failed)");
            assertThat(call("search", 5)).isEqualTo(5);
        } finally {
            WritableDataSourceRegistry.registerFlowDataSource(null);
        }
    }

    @Test
    void trafficIsReadByTheSecondAndAsATree() throws IOException {
        sentinel.rules().load(FlowRule.rate("a|b\n1", 2));
        join();
        long start = time.currentTimeMillis();
        call("a|b\n1", 5);
        finishSecond();
        call("later", 1);
        finishSecond();
        String first = start + "|a_b_1|2|3|2|0|0|0|0|0\n";
        String second = (start + 1000) + "|later|1|0|1|0|0|0|0|0\n";

        assertThat(get("metric?startTime=" + (start + 999) + "&endTime=" + (start + 1000)))
                .isEqualTo("200 " + first + second);
        assertThat(get("metric?startTime=" + start + "&endTime=" + (start + 999)))
                .isEqualTo("200 " + first);
        assertThat(get("metric?startTime=0&identity=later")).isEqualTo("200 " + second);
        assertThat(get("metric?startTime=0&maxLines=1")).isEqualTo("200 " + first);
        JsonNode tree = json("jsonTree");
        assertThat(tree.at("/0/resource").asText()).isEqualTo("machine-root");
        assertThat(tree.at("/0/oneMinuteTotal").asInt()).isEqualTo(6);
        assertThat(tree.at("/2/parentId")).isEqualTo(tree.at("/1/id"));
        assertThat(json("clusterNode?type=notZero").findValuesAsText("oneMinuteBlock"))
                .containsExactlyInAnyOrder("3", "0");
    }
}
