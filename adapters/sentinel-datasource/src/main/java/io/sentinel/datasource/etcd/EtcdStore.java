package io.sentinel.datasource.etcd;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sentinel.JvmSettings;
import io.sentinel.datasource.internal.HttpApi;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.datasource.remote.StoreSettings;
import io.sentinel.rule.RuleFault;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** A key in etcd. Reads are linearizable, so a member that lags cannot bring back an older document. */
public final class EtcdStore implements RuleStore {

    private static final int DEFAULT_PORT = 2379;

    private final String key;
    private final List<String> endpoints;
    private final String user;
    private final String password;
    private final Charset charset;
    private final HttpClient.Builder http = HttpClient.newBuilder();

    private @Nullable HttpApi api;
    private int current;
    private String token = "";

    private EtcdStore(Builder builder) {
        key = StoreSettings.required("rule-key", builder.key, "the key that holds the rules");
        String listed = StoreSettings.required(
                "endpoints", builder.endpoints, "a list of etcd's addresses, here or in csp.sentinel.etcd.endpoints");
        endpoints = Stream.of(listed.split(","))
                .map(endpoint -> StoreSettings.httpRoot("endpoints", endpoint, DEFAULT_PORT))
                .toList();
        user = builder.user;
        password = builder.password;
        try {
            charset = Charset.forName(builder.charset);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    new RuleFault("charset", builder.charset, "one such as UTF-8").toString(), e);
        }
        if (!builder.authority.isEmpty()) {
            SSLParameters tls = new SSLParameters();
            tls.setServerNames(List.of(new SNIHostName(builder.authority.replaceFirst(":\\d+$", ""))));
            http.sslParameters(tls);
        }
        if (builder.sslContext != null) {
            http.sslContext(builder.sslContext);
        }
    }

    /** Begins with the {@code csp.sentinel.etcd.*} settings. */
    public static Builder builder(String key) {
        return new Builder(key, JvmSettings.load());
    }

    @Override
    public String location() {
        return "etcd " + String.join(",", endpoints) + " " + key;
    }

    /** Stays with an endpoint until it fails, and then tries each of the others. */
    @Override
    public @Nullable String read(Runnable changed) throws IOException, InterruptedException {
        if (api == null) {
            api = new HttpApi(http);
        }
        for (int tried = 1; ; tried++) {
            try {
                return read(api, changed);
            } catch (IOException e) {
                api.endWatch();
                token = "";
                current = (current + 1) % endpoints.size();
                if (tried == endpoints.size()) {
                    throw e;
                }
            }
        }
    }

    private @Nullable String read(HttpApi etcd, Runnable changed) throws IOException, InterruptedException {
        ObjectNode range = object().put("key", key.getBytes(charset));
        HttpApi.Reply reply = token.isEmpty() && !user.isEmpty() ? null : etcd.call(post("kv/range", range));
        // A token expires, and lapses when users or roles change; the status that says so differs between releases.
        if (reply == null || (reply.status() != 200 && !token.isEmpty())) {
            token = "";
            ObjectNode login = object().put("name", user).put("password", password);
            token = checked(etcd.call(post("auth/authenticate", login)), "the login")
                    .path("token")
                    .asText();
            reply = etcd.call(post("kv/range", range));
        }
        JsonNode entry = checked(reply, "the read").path("kvs").path(0);
        // etcd confirms a new watch. That is a hint too, so a change between this read and the watch is not missed.
        etcd.watch(post("watch", object().set("create_request", range)), changed);
        return entry.isMissingNode()
                ? null
                : new String(Base64.getDecoder().decode(entry.path("value").asText("")), charset);
    }

    /** Every answer of etcd has a header, so another server's is not taken for a deletion. */
    private static JsonNode checked(HttpApi.Reply reply, String request) throws IOException {
        JsonNode body = reply.json();
        if (reply.status() != 200 || !body.has("header")) {
            String advice = switch (reply.status()) {
                case 400, 401, 403, 412 ->
                    reply.body().contains("CommonName")
                            ? "etcd's JSON gateway refuses a client certificate that has a common name (CN) while authentication is on; use a certificate without one"
                            : "check the user, the password, the user's roles and that authentication is on";
                case 200, 404 -> "check that the endpoint is etcd 3.4 or later, with its JSON gateway on";
                default -> "etcd is not serving";
            };
            throw new IOException(request + " was answered with status " + reply.status() + "; " + advice);
        }
        return body;
    }

    private HttpRequest post(String method, JsonNode body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(endpoints.get(current) + "/v3/" + method))
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        return (token.isEmpty() ? request : request.header("Authorization", token)).build();
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    @Override
    public Duration refreshInterval() {
        return WHEN_NOTIFIED;
    }

    @Override
    public void close() {
        if (api != null) {
            api.close();
        }
    }

    /** Each setting replaces the {@code csp.sentinel.etcd.*} setting of its name. */
    public static final class Builder {

        private final String key;
        private String endpoints;
        private String user = "";
        private String password = "";
        private String charset;
        private String authority;
        private @Nullable SSLContext sslContext;

        private Builder(String key, JvmSettings settings) {
            this.key = key;
            endpoints = settings.get("etcd.endpoints").orElse("");
            charset = settings.get("etcd.charset").orElse("UTF-8");
            authority = settings.get("etcd.authority").orElse("");
            if (settings.get("etcd.auth.enable").filter(Boolean::parseBoolean).isPresent()) {
                user = settings.get("etcd.user").orElse("");
                password = settings.get("etcd.password").orElse("");
            }
        }

        /** Each is {@code [http[s]://]host[:port]}. */
        public Builder endpoints(List<String> endpoints) {
            this.endpoints = String.join(",", endpoints);
            return this;
        }

        public Builder credentials(String user, String password) {
            this.user = user.strip();
            this.password = Objects.requireNonNull(password, "password");
            return this;
        }

        /** Of the key and the document; UTF-8 by default. */
        public Builder charset(Charset charset) {
            this.charset = charset.name();
            return this;
        }

        /** The name in the certificate of HTTPS endpoints that are given by IP address. */
        public Builder authority(String authority) {
            this.authority = authority.strip();
            return this;
        }

        /** The certificates to trust and to present; the JVM's by default. */
        public Builder sslContext(SSLContext sslContext) {
            this.sslContext = Objects.requireNonNull(sslContext, "sslContext");
            return this;
        }

        public EtcdStore build() {
            return new EtcdStore(this);
        }
    }
}
