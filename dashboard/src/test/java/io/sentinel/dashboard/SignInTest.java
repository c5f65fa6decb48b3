package io.sentinel.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.provider.OpenIdProvider;
import io.sentinel.dashboard.storage.SessionTables;
import io.sentinel.it.contract.Ports;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Sign-in through a real OpenID provider, and what a restart does to sessions. */
@Timeout(120)
class SignInTest {

    private static final TestClock CLOCK = new TestClock();

    @TempDir
    static Path directory;

    private static String issuer;
    private static ConfigurableApplicationContext provider;
    private static Server server;
    private static String whileTheProviderWasDown;

    @BeforeAll
    static void start() {
        int port = Ports.free();
        issuer = "http://127.0.0.1:" + port;
        startDashboard("first");
        whileTheProviderWasDown =
                new Visitor().get(server.http(), "/oauth2/authorization/oidc").header("Location");
        provider = OpenIdProvider.start(port);
    }

    private static void startDashboard(String viewerPassword) {
        String oidc = "sentinel.dashboard.auth.oidc.";
        server = Server.start(
                CLOCK,
                "sentinel.dashboard.data-dir=" + directory,
                "sentinel.dashboard.auth.viewer-password=" + viewerPassword,
                oidc + "issuer=" + issuer,
                oidc + "client-id=dashboard",
                oidc + "client-secret=client-secret",
                oidc + "roles-claim=realm_access.roles",
                oidc + "dashboard-url=" + OpenIdProvider.DASHBOARD_URL + "/");
    }

    @AfterAll
    static void stop() {
        server.close();
        provider.close();
    }

    /** Returns where the dashboard sends the browser in the end. The test stands in for the proxy in front of it. */
    private static String signIn(Visitor browser, String name) {
        browser.send(HttpRequest.newBuilder(URI.create(issuer + "/sign-in"))
                .header("Authorization", Http.basic(name + ":pw")));
        String atProvider =
                browser.get(server.http(), "/oauth2/authorization/oidc").header("Location");
        assertThat(atProvider).startsWith(issuer);
        String callback =
                browser.send(HttpRequest.newBuilder(URI.create(atProvider))).header("Location");
        assertThat(callback).startsWith(OpenIdProvider.DASHBOARD_URL + "/login/");
        return browser.get(server.http(), callback.substring(OpenIdProvider.DASHBOARD_URL.length()))
                .header("Location");
    }

    private static int saveARule(Visitor browser, String app) {
        return browser.post(
                        server.http(), "/app/rules/edit?type=flow&version=0&app=" + app, "resource", "r", "count", "1")
                .status();
    }

    @Test
    void anAdminReturnsToThePageThatWasAskedForAndIsNamedInTheHistory() {
        Visitor admin = new Visitor();
        assertThat(admin.get(server.http(), "/app/rules?app=shop").header("Location"))
                .isEqualTo("/login");
        assertThat(admin.get(server.http(), "/login").response().body()).contains("/oauth2/authorization/oidc");

        assertThat(signIn(admin, "sentinel-admin")).startsWith("/app/rules?app=shop");

        assertThat(saveARule(admin, "shop")).isEqualTo(302);
        assertThat(server.http().get("shop/changes").at("/0/author").asString())
                .isEqualTo("sentinel-admin@example.com");
    }

    @Test
    void aViewerOnlyReadsAndSignsInAgainAfterTwelveHours() {
        Visitor viewer = new Visitor();
        signIn(viewer, "sentinel-viewer");

        viewer.get(server.http(), "/").ok();
        assertThat(saveARule(viewer, "watched")).isEqualTo(403);
        assertThat(viewer.get(server.http(), "/accounts").status()).isEqualTo(403);
        assertThat(viewer.get(server.http(), "/password").status()).isEqualTo(404);
        CLOCK.advance(Duration.ofHours(12));
        assertThat(viewer.isLoggedIn(server.http())).isFalse();
    }

    @Test
    void someoneWithNeitherRoleIsNotLetIn() {
        Visitor stranger = new Visitor();

        assertThat(signIn(stranger, "intern")).isEqualTo("/login?role");
        assertThat(stranger.isLoggedIn(server.http())).isFalse();
    }

    @Test
    void aProviderThatIsDownOrAnAnswerThatNobodyAskedForLeadsBackToThePasswordForm() {
        Visitor visitor = new Visitor();

        assertThat(whileTheProviderWasDown).isEqualTo("/login?provider");
        assertThat(visitor.get(server.http(), "/login/oauth2/code/oidc?code=a&state=b")
                        .header("Location"))
                .isEqualTo("/login?provider");
        assertThat(visitor.isLoggedIn(server.http())).isFalse();
    }

    @Test
    void aRestartEndsOnlyTheSessionsWhosePasswordInTheSettingsHasChangedAndRevivesNone() {
        Visitor person = new Visitor();
        signIn(person, "sentinel-viewer");
        Visitor admin = Visitor.loggedIn(server.http(), "sentinel", "sentinel");
        Visitor viewer = Visitor.loggedIn(server.http(), "viewer", "first");
        assertThat(viewer.isLoggedIn(server.http())).isTrue();

        Visitor leaver = Visitor.loggedIn(server.http(), "sentinel", "sentinel");
        await().until(() -> sessionsIn(server.bean(DataSource.class)).containsAll(sessionsInUse()));
        List<String> beforeLogout = sessionsInUse();
        leaver.post(server.http(), "/logout");
        List<String> ended = new ArrayList<>(beforeLogout);
        ended.removeAll(sessionsInUse());

        server.close();
        startDashboard("second");

        assertThat(ended).hasSize(1).doesNotContainAnyElementsOf(sessionsInUse());
        assertThat(person.isLoggedIn(server.http())).isTrue();
        assertThat(admin.isLoggedIn(server.http())).isTrue();
        assertThat(viewer.isLoggedIn(server.http())).isFalse();
    }

    private static List<String> sessionsInUse() {
        return sessionsIn(server.bean(SessionTables.class).dataSource());
    }

    private static List<String> sessionsIn(DataSource tables) {
        return new JdbcTemplate(tables)
                .queryForList("select session_id from spring_session where principal_name is not null", String.class);
    }
}
