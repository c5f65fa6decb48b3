package io.sentinel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import io.sentinel.Sentinel;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.rule.ParamFlowRule;
import io.sentinel.rule.QuotaRule;
import io.sentinel.rule.Rule;
import io.sentinel.spring.observe.KnownResources;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;

/** What quotas do behind Spring Security, on either stack. The clock stands still unless a test moves it. */
abstract class QuotaContract {

    private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";

    @Autowired
    Sentinel sentinel;

    @Autowired
    ManualTimeSource time;

    @Autowired
    List<KnownResources> known;

    @Value("${local.server.port}")
    int port;

    @BeforeEach
    void startAfresh() {
        load();
    }

    void load(Rule... rules) {
        sentinel.rules().load(rules);
    }

    static QuotaRule quota(String path, String... limits) {
        return QuotaRule.of("api", limits).setPaths(List.of(path));
    }

    Reply get(String target, String... headers) {
        return Reply.to(port, "GET " + target, "", headers);
    }

    Reply login(String user, String password) {
        return loginAt("/login", user, password);
    }

    private Reply loginAt(String path, String user, String password) {
        String form = "username=" + user + "&password=" + password;
        return Reply.to(
                port,
                "POST " + path,
                form,
                "Content-Type: application/x-www-form-urlencoded",
                "Content-Length: " + form.length());
    }

    private String sessionOf(String user) {
        return "Cookie: " + login(user, "right").header("Set-Cookie").split(";", -1)[0];
    }

    private static String bearer(String user) throws JOSEException {
        return bearer(user, Map.of());
    }

    private static String bearer(String user, Map<String, ?> claims) throws JOSEException {
        return "Authorization: Bearer " + Api.token(user, claims);
    }

    private static String from(String addresses) {
        return "X-Forwarded-For: " + addresses;
    }

    static Stream<Integer> statuses(Reply... replies) {
        return Stream.of(replies).map(Reply::status);
    }

    private long admittedOf(int requests, String target, String... headers) {
        return Stream.generate(() -> get(target, headers))
                .limit(requests)
                .filter(reply -> reply.status() != 429)
                .count();
    }

    @Test
    void withNoQuotaNothingIsAdded() throws Exception {
        Reply reply = get("/api/orders", bearer("ann"));

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.headers()).doesNotContainKeys("RateLimit", "RateLimit-Policy");
    }

    @Test
    void eachUserOfATokenHasOneCountOverAllPaths() throws Exception {
        load(quota("/api/**", "2/min").setPer("principal"));
        String ann = bearer("ann");

        assertThat(statuses(get("/api/orders", ann), get("/api/stock", ann), get("/api/orders", ann)))
                .containsExactly(200, 200, 429);
        assertThat(statuses(get("/api/orders", bearer("bob")), get("/open/x", ann)))
                .containsOnly(200);
        time.advance(Duration.ofMinutes(2));
        assertThat(get("/api/orders", ann).status()).isEqualTo(200);
    }

    @Test
    void eachUserOfTheLoginFormHasOneCountOverAllSessions() {
        String ann = sessionOf("ann");
        String annAgain = sessionOf("ann");
        String bob = sessionOf("bob");
        load(quota("/account", "1/min").setPer("principal"));

        assertThat(statuses(get("/account", ann), get("/account", annAgain), get("/account", bob)))
                .containsExactly(200, 429, 200);
    }

    @Test
    void aUserFromTheApplicationsOwnFilterCountsToo() {
        load(quota("/open/**", "1/min").setPer("principal"));

        assertThat(Stream.of("ann", "ann", "bob")
                        .map(user -> get("/open/x", "X-Own-User: " + user).status()))
                .containsExactly(200, 429, 200);
    }

    @Test
    void aQuotaOnARoutesResourceKnowsTheUserAndStatesItself() throws Exception {
        load(QuotaRule.of("orders", "1/min")
                .setResources(List.of("/api/orders"))
                .setPer("principal"));

        Reply first = get("/api/orders", bearer("ann"));
        assertThat(first.header("RateLimit-Policy")).isEqualTo("\"orders-60s\";q=1;w=60");
        assertThat(statuses(first, get("/api/orders", bearer("ann")), get("/api/orders", bearer("bob"))))
                .containsExactly(200, 429, 200);
    }

    @Test
    void thePlanComesFromAClaimAndAChangeOfPlanKeepsTheUsage() throws Exception {
        load(quota("/api/**", "1/min")
                .setPer("claim:org.id")
                .setPlanFrom("claim:plan")
                .addPlan("pro", "3/min")
                .addPlan("staff", "unlimited"));
        Map<String, Integer> acme = Map.of("id", 7);

        assertThat(admittedOf(4, "/api/orders", bearer("ann", Map.of("org", acme, "plan", "gold"))))
                .isEqualTo(1);
        assertThat(admittedOf(4, "/api/orders", bearer("bob", Map.of("org", acme, "plan", List.of("pro")))))
                .isEqualTo(2);
        assertThat(admittedOf(4, "/api/orders", bearer("cat", Map.of("org", acme, "plan", "staff"))))
                .isEqualTo(4);
        assertThat(admittedOf(4, "/api/orders", bearer("dan", Map.of("org", Map.of("id", 8)))))
                .isEqualTo(1);
    }

    @Test
    void aBeanSeesTheAuthenticatedUser() throws Exception {
        load(quota("/api/**", "1/min").setPer("bean:team"));

        assertThat(statuses(
                        get("/api/orders", bearer("ann")),
                        get("/api/orders", bearer("amy")),
                        get("/api/orders", bearer("bob"))))
                .containsExactly(200, 429, 200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # Per          | A caller's request | Its header     | The same caller  | Its header     | Another     | Its header
            header:X-Key   | /open/t/a          | X-Key: 1       | /open/t/b        | x-key: 1       | /open/t/a   | X-Key: 2
            query:key      | /open/t/a?key=x    | A: 1           | /open/t/b?k%65y=%78 | A: 2        | /open/t/a?key=y | A: 1
            cookie:id      | /open/t/a          | Cookie: id=1   | /open/t/b        | Cookie: a=2; id=1 | /open/t/a | Cookie: id=2
            path:tenant    | /open/t/a          | A: 1           | /open/t/%61/more | A: 2           | /open/t/b   | A: 1
            origin         | /open/t/a          | X-Caller: shop | /open/t/b        | X-Caller: shop | /open/t/a   | X-Caller: till
            client-ip      | /open/t/a | X-Forwarded-For: 203.0.113.7 | /open/t/b | X-Forwarded-For: 203.0.113.7:81 | /open/t/a | X-Forwarded-For: 203.0.113.8
            """)
    void eachPartOfARequestCanBeTheKey(
            String per,
            String first,
            String firstHeader,
            String same,
            String sameHeader,
            String other,
            String otherHeader) {
        load(quota("/open/t/{tenant}/**", "1/min").setPer(per));

        assertThat(statuses(get(first, firstHeader), get(same, sameHeader), get(other, otherHeader)))
                .containsExactly(200, 429, 200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/open/%72eport",
                "/open/report/",
                "/open/report;v=1",
                "/open//report",
                "/open/./report",
                "/open/x/../report",
                "/open/x/%2e%2e/report",
                "/OPEN/Report",
                "/open/report?x=1"
            })
    void everySpellingOfAPathHasTheSameCount(String spelling) {
        load(quota("/open/report", "1/min"));

        assertThat(statuses(get("/open/report"), get(spelling), get("/open/reports")))
                .containsExactly(200, 429, 200);
    }

    @Test
    void neitherAForwardedPrefixNorHeadGetsRoundAQuota() {
        load(quota("/open/report", "1/min").setMethods(List.of("GET")));

        assertThat(statuses(
                        get("/open/report"),
                        get("/open/report", "X-Forwarded-Prefix: /other"),
                        Reply.to(port, "HEAD /open/report", ""),
                        Reply.to(port, "DELETE /open/report", "")))
                .containsExactly(200, 429, 429, 200);
    }

    @Test
    void aWildcardLeavesProbesAloneButANamedEndpointIsCovered() {
        load(quota("/**", "1/min"));
        assertThat(statuses(get("/open/x"), get("/actuator/health"), get("/actuator/../open/x")))
                .containsExactly(200, 200, 429);

        load(quota("/actuator/**", "1/min").setName("ops"));
        assertThat(statuses(get("/actuator/health"), get("/actuator/health"))).containsExactly(200, 429);
    }

    @Test
    void loginAttemptsAreLimitedBeforeThePasswordIsChecked() {
        load(quota("/login", "2/min").setMethods(List.of("POST")).setPer("client-ip"));

        assertThat(statuses(login("ann", "wrong"), login("bob", "wrong"))).containsOnly(302);
        Reply refused = login("ann", "right");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.headers()).doesNotContainKey("Set-Cookie");
        assertThat(get("/login").status()).isEqualTo(200);
    }

    @Test
    void aQuotaOnTheUserCountsLoginsByAddress() {
        load(quota("/login", "1/min").setPer("principal"));

        assertThat(statuses(login("ann", "wrong"), login("bob", "wrong"))).containsExactly(302, 429);
    }

    @Test
    void aFlowRuleOnTheLoginFormWorksAndIsNotReportedAsAMistake() {
        load(FlowRule.rate("/login", 2));

        assertThat(statuses(
                        get("/login"),
                        login("ann", "wrong"),
                        login("ann", "right"),
                        loginAt("/l%6fgin", "ann", "right")))
                .containsExactly(200, 302, 429, 429);
        assertThat(known).anyMatch(resources -> resources.names().contains("/login"));
    }

    @Test
    void requestsThatSecurityRejectsAreCounted() throws Exception {
        load(quota("/api/**", "2/min").setPer("client-ip"));

        Reply rejected = get("/api/orders", "Authorization: Bearer forged");
        assertThat(rejected.header("RateLimit")).startsWith("\"api-60s\";r=1;");
        assertThat(statuses(rejected, get("/api/orders"), get("/api/orders", bearer("ann"))))
                .containsExactly(401, 401, 429);
    }

    @Test
    void aQuotaOnTheUserComesBeforeAuthorization() throws Exception {
        load(quota("/api/**", "1/min").setPer("principal"));

        assertThat(statuses(get("/api/admin", bearer("ann")), get("/api/admin", bearer("ann"))))
                .containsExactly(403, 429);
        assertThat(statuses(get("/api/orders"), get("/api/orders"), get("/api/orders", from("203.0.113.7"))))
                .containsExactly(401, 429, 401);
        assertThat(get("/api/orders", bearer("bob")).status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"client-ip", "principal"})
    void anUploadIsRefusedBeforeItsBodyIsSent(String per) throws Exception {
        load(quota("/api/**", "1/min").setPer(per));
        get("/api/orders", bearer("ann"));

        Reply upload = Reply.to(
                port,
                "POST /api/orders",
                "",
                bearer("ann"),
                "Content-Type: multipart/form-data; boundary=x",
                "Content-Length: 900000");

        assertThat(upload.status()).isEqualTo(429);
    }

    @Test
    void aCallerWithoutTheKeyIsCountedByAddressUnlessTheRuleSaysOtherwise() {
        QuotaRule rule = quota("/open/**", "1/min").setPer("header:X-Key");
        load(rule);
        assertThat(statuses(get("/open/x"), get("/open/x"), get("/open/x", from("203.0.113.7"))))
                .containsExactly(200, 429, 200);

        load(rule.setWhenMissing("skip"));
        assertThat(get("/open/x").status()).isEqualTo(200);

        load(rule.setWhenMissing("refuse"));
        Reply refused = get("/open/x");
        assertThat(refused.status()).isEqualTo(403);
        assertThat(refused.headers()).containsEntry("Sentinel-Refusal", "quota").doesNotContainKey("Retry-After");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClientCannotPickItsAddress(boolean quota) {
        load(
                quota
                        ? quota("/open/**", "1/min").setPer("client-ip")
                        : ParamFlowRule.rate("/open/**", 1, Duration.ofMinutes(1))
                                .per(GatewayParamFlowItem.clientAddress()));

        assertThat(statuses(
                        get("/open/x", from("192.0.2.1, 203.0.113.7")),
                        get("/open/x", from("192.0.2.2, 203.0.113.7, 198.51.100.9, 10.0.0.2")),
                        get("/open/x", from("192.0.2.3"), from("203.0.113.7")),
                        get("/open/x", "Forwarded: for=192.0.2.4", from("203.0.113.7")),
                        get("/open/x", from("192.0.2.1, 2001:db8::1")),
                        get("/open/x", from("192.0.2.1, [2001:DB8:0:0:ffff::2]:81")),
                        get("/open/x", from("192.0.2.1, 2001:db8:0:1::1"))))
                .containsExactly(200, 429, 429, 429, 200, 429, 200);
    }

    @ParameterizedTest
    @CsvSource({
        "/api/orders, client-ip",
        "/api/orders, principal",
        "/open/filtered, client-ip",
        "/open/annotated, client-ip",
        "/open/annotated, principal"
    })
    void aRefusalHasTheApplicationsCorsHeaders(String path, String per) throws Exception {
        load(quota("/**", "1/min").setPer(per));
        String origin = "Origin: " + Api.FRONT_END;
        assertThat(get(path, origin, bearer("ann")).header(ALLOW_ORIGIN)).isEqualTo(Api.FRONT_END);

        Reply refused = get(path, origin, bearer("ann"));
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header(ALLOW_ORIGIN)).isEqualTo(Api.FRONT_END);

        Reply foreign = get(path, "Origin: https://other.example", bearer("ann"));
        assertThat(foreign.status()).isEqualTo(403);
        assertThat(foreign.headers()).doesNotContainKey(ALLOW_ORIGIN);
    }

    @Test
    void aPreflightIsNotCounted() throws Exception {
        load(quota("/api/**", "1/min"));

        Reply preflight = Reply.to(
                port, "OPTIONS /api/orders", "", "Origin: " + Api.FRONT_END, "Access-Control-Request-Method: GET");

        assertThat(statuses(preflight, get("/api/orders", bearer("ann")))).containsOnly(200);
    }

    @Test
    void aRefusalGetsNoCorsHeadersWhereTheApplicationGivesNone() {
        load(quota("/open/**", "1/min"));
        get("/open/x");

        Reply refused = get("/open/x", "Origin: " + Api.FRONT_END);

        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.headers()).doesNotContainKey(ALLOW_ORIGIN);
    }

    @ParameterizedTest
    @CsvSource({
        "/open/chat, response-header:X-Tokens",
        "/open/later, response-header:X-Tokens",
        "/open/stream, response-header:X-Tokens",
        "/open/charge, charged"
    })
    void aCostThatIsKnownAfterwardsCanLeaveADebt(String path, String cost) {
        load(quota("/open/**", "100/day").setPer("header:X-Key").setCost(cost));

        assertThat(get(path + "?tokens=60", "X-Key: a").header("RateLimit")).startsWith("\"api-86400s\";r=40;");
        assertThat(get(path + "?tokens=60", "X-Key: a").header("RateLimit")).startsWith("\"api-86400s\";r=0;");
        assertThat(get(path + "?tokens=1", "X-Key: a").status()).isEqualTo(429);
        assertThat(get(path + "?tokens=1", "X-Key: b").header("RateLimit")).startsWith("\"api-86400s\";r=99;");
    }

    @Test
    void aHandlerThatHasWaitedForItsBodyCanChargeACost() {
        load(quota("/open/**", "100/day").setCost("charged"));

        Reply reply = Reply.to(port, "POST /open/charge", "60", "Content-Type: text/plain", "Content-Length: 2");

        assertThat(reply.header("RateLimit")).startsWith("\"api-86400s\";r=40;");
    }

    @Test
    void anAdmittedResponseStatesEveryLimitAndARefusalTheOneThatWasMet() throws Exception {
        load(
                quota("/api/**", "1/s", "1000/day").setPer("principal"),
                quota("/api/**", "50/min").setName("address").setPer("client-ip"),
                quota("/api/**", "70/min").setName("hidden").setHeaders(false));
        List<String> policies =
                List.of("\"api-1s\";q=1;w=1", "\"api-86400s\";q=1000;w=86400", "\"address-60s\";q=50;w=60");

        Reply admitted = get("/api/orders", bearer("ann"));
        assertThat(admitted.header("RateLimit-Policy").split(", ")).containsExactlyInAnyOrderElementsOf(policies);
        assertThat(admitted.header("RateLimit"))
                .contains("\"api-1s\";r=0;t=1", "\"api-86400s\";r=999;t=", "\"address-60s\";r=49;t=");

        Reply refused = get("/api/orders", bearer("ann"));
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        assertThat(refused.header("RateLimit-Policy")).isEqualTo("\"api-1s\";q=1;w=1, \"address-60s\";q=50;w=60");
        assertThat(refused.header("RateLimit")).startsWith("\"api-1s\";r=0;t=1, \"address-60s\";r=48;t=");
    }

    @Test
    void aRuleCanKeepItsLimitsToItself() {
        load(quota("/open/**", "1/min").setHeaders(false));

        List<Reply> replies = List.of(get("/open/x"), get("/open/x"));

        assertThat(replies).map(Reply::status).containsExactly(200, 429);
        assertThat(replies)
                .allSatisfy(reply -> assertThat(reply.headers()).doesNotContainKeys("RateLimit", "RateLimit-Policy"));
    }
}
