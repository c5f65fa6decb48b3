package io.sentinel.it.sources;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.sentinel.datasource.consul.ConsulStore;
import io.sentinel.datasource.etcd.EtcdStore;
import io.sentinel.datasource.remote.RuleStore;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stores that speak HTTP, against servers that are not what they should be. */
class HttpStoresIT {

    private static List<RuleStore> storesAt(String address) {
        return List.of(
                new ConsulStore(address, "rules"),
                EtcdStore.builder("rules").endpoints(List.of(address)).build());
    }

    @ParameterizedTest
    @CsvSource({"404, ''", "200, ''", "200, {}", "200, []", "200, <html>", "503, <html>"})
    void aProxysAnswerIsNotTakenForADeletion(int status, String body) throws Exception {
        try (HttpStandIn proxy = new HttpStandIn(exchange -> HttpStandIn.reply(exchange, status, body))) {
            for (RuleStore store : storesAt(proxy.address())) {
                try (store) {
                    assertThatThrownBy(() -> store.read(() -> {})).hasMessageContaining("status " + status);
                }
            }
        }
    }

    @Test
    void anEndlessAnswerIsCutOff() throws Exception {
        try (HttpStandIn endless = new HttpStandIn(exchange -> {
                    exchange.sendResponseHeaders(200, 0);
                    while (!Thread.currentThread().isInterrupted()) {
                        exchange.getResponseBody().write(new byte[1 << 16]);
                    }
                });
                RuleStore store = new ConsulStore(endless.address(), "rules")) {
            // On a loaded machine the time-out may come first.
            SourceContract.eventually()
                    .untilAsserted(() -> assertThatThrownBy(() -> store.read(() -> {}))
                            .hasStackTraceContaining("larger than 16 MB"));
        }
    }

    @Test
    void theAuthorityNamesTheCertificateOfAnIpAddress(@TempDir Path directory) throws Exception {
        SSLContext tls = new SelfSigned(directory, "etcd.test", "dns:etcd.test").context();
        HttpsServer unbound = HttpsServer.create();
        unbound.setHttpsConfigurator(new HttpsConfigurator(tls));
        String answer = "{\"header\": {}, \"kvs\": [{\"value\": \"W10=\"}]}";
        try (HttpStandIn server = new HttpStandIn(unbound, exchange -> HttpStandIn.reply(exchange, 200, answer))) {
            EtcdStore.Builder etcd = EtcdStore.builder("rules")
                    .endpoints(List.of("https://" + server.address()))
                    .sslContext(tls);
            try (RuleStore unnamed = etcd.build();
                    RuleStore named = etcd.authority("etcd.test").build()) {
                // In this order, because a TLS session that has been verified is resumed without a check.
                SourceContract.eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> unnamed.read(() -> {}))
                                .hasCauseInstanceOf(SSLHandshakeException.class));
                SourceContract.eventually().ignoreExceptions().until(() -> "[]".equals(named.read(() -> {})));
            }
        }
    }
}
