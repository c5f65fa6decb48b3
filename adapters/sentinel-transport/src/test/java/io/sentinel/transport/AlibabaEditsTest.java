package io.sentinel.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.datasource.FileWritableDataSource;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.it.contract.Ports;
import io.sentinel.rule.ClusterFlowConfig;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayFlowRule;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.RuleType;
import io.sentinel.rule.SystemRule;
import io.sentinel.transport.util.WritableDataSourceRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a change in Alibaba's dashboard does to the rules that were not changed. */
class AlibabaEditsTest extends Connected {

    private static final RuleOwner FILE = new RuleOwner("file", RuleOwner.Tier.DATA_SOURCE);
    private static final FlowRule DAILY = FlowRule.rate("daily", 100, Duration.ofDays(1));
    private static final FlowRule ADDED = FlowRule.rate("added", 7);

    private int port;

    @BeforeEach
    void join() throws IOException {
        DashboardClient client = connect(to(dashboard(StandIn.ALIBABA)).commandPort(Ports.free()));
        client.awaitFirstRules(Duration.ofSeconds(20));
        port = client.status().commandPort();
    }

    private String get(String command) throws IOException {
        return Wire.send(port, Wire.get(command)).substring(4);
    }

    private void post(String command, String data) throws IOException {
        assertThat(Wire.send(port, Wire.post(command, data))).isEqualTo("200 success");
    }

    private void list() throws IOException {
        get("getRules?type=flow");
    }

    private void send(FlowRule... rules) throws IOException {
        post("setRules?type=flow", RuleCodec.write(List.of(rules)));
    }

    private void load(Rule... rules) {
        sentinel.rules().load(FILE, List.of(rules));
    }

    private List<Rule> dashboardTier(RuleType<?> type) {
        return List.copyOf(sentinel.rules().loadedBy(DashboardClient.OWNER, type));
    }

    private static List<Rule> read(RuleType<?> type, String document) {
        return List.copyOf(
                RuleCodec.read(type, "test", document, RuleFormat.JSON).orThrow());
    }

    private static String captured(String name) throws IOException {
        try (InputStream in = AlibabaEditsTest.class.getResourceAsStream("/alibaba-dashboard-1.8.9/" + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Each ".sent" file is what the real dashboard posted when a rule was added beside the ".loaded" ones. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            flow         | getRules?type=flow        | setRules?type=flow           | 3
            degrade      | getRules?type=degrade     | setRules?type=degrade        | 2
            param-flow   | getParamFlowRules         | setParamFlowRules            | 2
            authority    | getRules?type=authority   | setRules?type=authority      | 1
            system       | getRules?type=system      | setRules?type=system         | 1
            gw-flow      | gateway/getRules          | gateway/updateRules          | 1
            gw-api-group | gateway/getApiDefinitions | gateway/updateApiDefinitions | 1
            """)
    void addingARuleLeavesEveryOtherAsItIsAndWithItsOwner(String key, String get, String set, int shown)
            throws IOException {
        RuleType<?> type = RuleType.of(key);
        List<Rule> loaded = read(type, captured(key + ".loaded.json"));
        sentinel.rules().load(FILE, loaded);
        assertThat(read(type, get(get))).hasSize(shown);

        post(set, captured(key + ".sent.json"));

        assertThat(dashboardTier(type)).hasSize(1);
        assertThat(List.<Rule>copyOf(sentinel.rules().inForce(type)))
                .filteredOn(rule -> rule.source().orElseThrow().equals(FILE))
                .containsExactlyInAnyOrderElementsOf(loaded);
    }

    @Test
    void aTotalIsListedAsOneBecauseTheDashboardWouldFillInPerInstance() throws IOException {
        load(FlowRule.rate("total", 10).setClusterMode(true));
        assertThat(get("getRules?type=flow")).contains("\"thresholdType\":1");
    }

    @Test
    void aPageThatIsOlderThanAChangeInASourceDoesNotUndoIt() throws IOException {
        load(FlowRule.rate("changed", 1), FlowRule.rate("removed", 1));
        list();
        load(FlowRule.rate("changed", 2));

        send(FlowRule.rate("changed", 1), FlowRule.rate("removed", 1), ADDED);
        send(FlowRule.rate("changed", 1), FlowRule.rate("removed", 1), ADDED, FlowRule.rate("more", 1));

        assertThat(sentinel.rules().inForce(RuleType.FLOW))
                .containsExactlyInAnyOrder(FlowRule.rate("changed", 2), ADDED, FlowRule.rate("more", 1));
    }

    @Test
    void aRuleThatComesBackWithoutTheFieldsThatTheDashboardLacksIsUntouched() throws IOException {
        load(DAILY, FlowRule.rate("/a/.*", 5).setRegex(true));
        send(FlowRule.rate("daily", 100), FlowRule.rate("/a/.*", 5), ADDED);
        assertThat(dashboardTier(RuleType.FLOW)).containsExactly(ADDED);
    }

    @Test
    void anEditKeepsTheIdsAndDeletingItBringsTheOwnersRuleBack() throws IOException {
        load(shared(10, 77).setId(900L));
        list();
        send(shared(20, 3));
        send(shared(20, 3), ADDED);
        assertThat(dashboardTier(RuleType.FLOW)).containsExactly(shared(20, 77).setId(900L), ADDED);

        send();
        assertThat(sentinel.rules().inForce(RuleType.FLOW))
                .containsExactly(shared(10, 77).setId(900L));
    }

    private static FlowRule shared(int count, long flowId) {
        return FlowRule.rate("shared", count)
                .setClusterMode(true)
                .setClusterConfig(ClusterFlowConfig.total().setFlowId(flowId));
    }

    @Test
    void aNewRuleDoesNotReplaceOneThatTheDashboardCannotSee() throws IOException {
        GatewayFlowRule total = new GatewayFlowRule("route").setCount(10).setClusterMode(true);
        GatewayFlowRule local = new GatewayFlowRule("route").setCount(500);
        load(total);
        assertThat(get("gateway/getRules")).isEqualTo("[]");

        post("gateway/updateRules", RuleCodec.write(List.of(local)));
        assertThat(sentinel.rules().inForce(RuleType.GW_FLOW)).containsExactlyInAnyOrder(total, local);

        assertThat(read(RuleType.GW_FLOW, get("gateway/getRules"))).containsExactly(local);
        post("gateway/updateRules", "[]");
        assertThat(dashboardTier(RuleType.GW_FLOW)).isEmpty();
    }

    @Test
    void editingOneOfTwoRulesOnTheSameThingKeepsTheOther() throws IOException {
        FlowRule other = shared(10, 77);
        load(FlowRule.rate("shared", 5), other);
        list();
        send(FlowRule.rate("shared", 6), shared(10, 2));
        assertThat(sentinel.rules().inForce(RuleType.FLOW))
                .containsExactlyInAnyOrder(FlowRule.rate("shared", 6), other);

        list();
        send(FlowRule.rate("shared", 5), shared(10, 4));
        assertThat(dashboardTier(RuleType.FLOW)).isEmpty();
    }

    @Test
    void theRestOfASystemRuleStaysWithItsOwner() throws IOException {
        load(read(RuleType.SYSTEM, "{\"qps\": 5, \"maxThread\": 6}").get(0));
        get("getRules?type=system");
        post("setRules?type=system", "[{\"qps\": 5, \"maxThread\": 6}, {\"avgRt\": 7}]");
        assertThat(dashboardTier(RuleType.SYSTEM))
                .singleElement()
                .satisfies(
                        rule -> assertThat(rule.as(SystemRule.class).getAvgRt()).isEqualTo(7));
    }

    @Test
    void aWritableSourceKeepsWhatTheDashboardCannotSeeAndGetsNothingFromCode(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("flow.json");
        FlowRule numbered = FlowRule.rate("numbered", 1).setId(900L);
        FlowRule trial = FlowRule.rate("edited", 1).setShadow(true);
        sentinel.rules().load(FlowRule.rate("code", 1));
        load(DAILY, numbered, trial, FlowRule.rate("edited", 1), FlowRule.rate("deleted", 1));
        list();
        WritableDataSourceRegistry.registerFlowDataSource(
                new FileWritableDataSource<>(file.toFile(), RuleCodec::write));
        try {
            send(FlowRule.rate("code", 1), FlowRule.rate("numbered", 1), FlowRule.rate("edited", 2), ADDED);
            List<Rule> saved = read(RuleType.FLOW, Files.readString(file));
            assertThat(saved).containsExactlyInAnyOrder(DAILY, numbered, trial, FlowRule.rate("edited", 2), ADDED);

            sentinel.rules().load(FILE, saved);
            send(FlowRule.rate("code", 1), FlowRule.rate("numbered", 1), FlowRule.rate("edited", 2));
            assertThat(read(RuleType.FLOW, Files.readString(file)))
                    .containsExactlyInAnyOrder(DAILY, numbered, trial, FlowRule.rate("edited", 2));
        } finally {
            WritableDataSourceRegistry.registerFlowDataSource(null);
        }
    }
}
