package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sentinel.datasource.etcd.EtcdStore;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.it.contract.Ports;
import io.sentinel.it.servers.Link;
import io.sentinel.it.servers.ServerProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EtcdIT extends SourceContract {

    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private int port;
    private String mutualTls;
    private SelfSigned certificate;
    private String token = "";

    @Override
    Link startServer() throws Exception {
        port = Ports.free();
        String clients = "http://127.0.0.1:" + port;
        mutualTls = "https://127.0.0.1:" + Ports.free();
        certificate = new SelfSigned(directory, "orders", "ip:127.0.0.1");
        String peers = "http://127.0.0.1:" + Ports.free();
        ProcessBuilder command = new ProcessBuilder(
                "etcd",
                "--listen-client-urls=" + clients + "," + mutualTls,
                "--client-cert-auth",
                "--cert-file=" + certificate.certificatePem(),
                "--key-file=" + certificate.keyPem(),
                "--trusted-ca-file=" + certificate.certificatePem(),
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers,
                "--bcrypt-cost=4");
        command.environment().put("ETCD_UNSUPPORTED_ARCH", "arm64");
        closedAtTheEnd(new ServerProcess(command, directory, port));
        eventually()
                .ignoreExceptions()
                .until(() -> call("maintenance/status", Map.of()).has("leader"));
        call("auth/user/add", Map.of("name", "root", "password", SECRET));
        call("auth/user/grant", Map.of("user", "root", "role", "root"));
        enableAuth();
        return new Link(port);
    }

    private void enableAuth() throws Exception {
        token = "";
        call("auth/enable", Map.of());
        token = call("auth/authenticate", Map.of("name", "root", "password", SECRET))
                .get("token")
                .asText();
    }

    private JsonNode call(String method, Map<String, ?> body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v3/" + method))
                .timeout(Duration.ofSeconds(20))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)));
        if (!token.isEmpty()) {
            request.header("Authorization", token);
        }
        HttpResponse<String> reply = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return JSON.readTree(reply.body());
    }

    private EtcdStore.Builder builder() {
        return EtcdStore.builder(key).endpoints(List.of(link.address())).credentials("root", SECRET);
    }

    @Override
    RuleStore store() {
        return builder().build();
    }

    @Override
    List<String> properties() {
        return List.of(
                "etcd.endpoints=http://" + link.address(),
                "etcd.rule-key=" + key,
                "etcd.user=root",
                "etcd.password=" + SECRET);
    }

    @Override
    void put(String document) throws Exception {
        put(document.getBytes(StandardCharsets.UTF_8));
    }

    private void put(byte[] value) throws Exception {
        call("kv/put", Map.of("key", key.getBytes(StandardCharsets.UTF_8), "value", value));
    }

    @Override
    void delete() throws Exception {
        call("kv/deleterange", Map.of("key", key.getBytes(StandardCharsets.UTF_8)));
    }

    @Test
    void theJvmSettingsDescribeTheCluster() throws Exception {
        put(document("größe").getBytes(StandardCharsets.ISO_8859_1));
        Map<String, String> settings = Map.of(
                "csp.sentinel.etcd.endpoints", link.address() + ", http://127.0.0.1:" + port,
                "csp.sentinel.etcd.auth.enable", "true",
                "csp.sentinel.etcd.user", "root",
                "csp.sentinel.etcd.password", SECRET,
                "csp.sentinel.etcd.charset", "ISO-8859-1");
        link.cut();

        settings.forEach(System::setProperty);
        try {
            attach(EtcdStore.builder(key).build(), NEVER);
        } finally {
            settings.keySet().forEach(System::clearProperty);
        }

        awaitRules("größe");
    }

    @Test
    void aLapsedTokenIsRenewedWithinTheRead() throws Exception {
        put(document("first"));
        try (RuleStore store = store()) {
            store.read(() -> {});

            call("auth/disable", Map.of());
            enableAuth();

            assertThat(store.read(() -> {})).isEqualTo(document("first"));
        }
    }

    @Test
    void aClientCertificateWithACommonNameIsNamedAsTheCause() throws Exception {
        attach(
                builder()
                        .endpoints(List.of(mutualTls))
                        .sslContext(certificate.context())
                        .build(),
                NEVER);

        awaitProblem("refuses a client certificate that has a common name");
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        attach(builder().credentials("root", "not-" + SECRET).build(), NEVER);

        awaitProblem("the login was answered with status 400; check the user");
    }
}
