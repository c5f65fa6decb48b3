package io.sentinel.datasource.apollo;

import com.ctrip.framework.apollo.Config;
import com.ctrip.framework.apollo.ConfigChangeListener;
import com.ctrip.framework.apollo.ConfigService;
import com.ctrip.framework.apollo.build.ApolloInjector;
import com.ctrip.framework.apollo.core.ConfigConsts;
import com.ctrip.framework.apollo.core.MetaDomainConsts;
import com.ctrip.framework.apollo.core.dto.ApolloConfig;
import com.ctrip.framework.apollo.core.dto.ServiceDTO;
import com.ctrip.framework.apollo.core.signature.Signature;
import com.ctrip.framework.apollo.exceptions.ApolloConfigException;
import com.ctrip.framework.apollo.exceptions.ApolloConfigStatusCodeException;
import com.ctrip.framework.apollo.internals.ConfigServiceLocator;
import com.ctrip.framework.apollo.util.ConfigUtil;
import com.ctrip.framework.apollo.util.http.HttpClient;
import com.ctrip.framework.apollo.util.http.HttpRequest;
import com.ctrip.framework.apollo.util.http.HttpResponse;
import com.ctrip.framework.apollo.util.yaml.YamlParser;
import com.ctrip.framework.foundation.Foundation;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.datasource.remote.StoreSettings;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * A key of an Apollo namespace. The application's Apollo client, of which a JVM has one, supplies the servers, the
 * identity and the notifications.
 *
 * <p>That client answers from memory, so it shows no outage, and after one it may wait two minutes before it asks
 * again. The document is therefore read from the config service itself.
 */
public final class ApolloStore implements RuleStore {

    private static final Pattern YAML = Pattern.compile("(?i)\\.ya?ml$");

    private final String namespace;
    private final String key;
    private final @Nullable String defaultDocument;

    private @Nullable Subscription subscription;
    private @Nullable String releaseKey;
    private @Nullable String document;

    public ApolloStore(String namespace, String key) {
        this(namespace, key, null);
    }

    /** @param defaultDocument stands in for a key that the namespace lacks */
    public ApolloStore(String namespace, String key, @Nullable String defaultDocument) {
        this.namespace = StoreSettings.required("namespace-name", namespace, "a namespace, such as application");
        this.key = StoreSettings.required("flow-rules-key", key, "the key that holds the rules, whatever their type");
        this.defaultDocument = defaultDocument;
    }

    @Override
    public String location() {
        return "apollo " + namespace + " " + key;
    }

    /** The servers and the application are the client's settings, and not part of the location. */
    @Override
    public List<String> identity() {
        ConfigUtil client = ApolloInjector.getInstance(ConfigUtil.class);
        return Stream.of(
                        namespace,
                        key,
                        client.getAppId(),
                        client.getCluster(),
                        client.getDataCenter(),
                        client.getApolloLabel(),
                        client.getApolloEnv(),
                        MetaDomainConsts.getMetaServerAddress(client.getApolloEnv()),
                        System.getProperty("apollo.config-service"),
                        Foundation.server().getProperty("apollo.config-service", null),
                        System.getenv("APOLLO_CONFIG_SERVICE"))
                .map(part -> Objects.toString(part, ""))
                .toList();
    }

    @Override
    public @Nullable String read(Runnable changed) throws IOException {
        if (subscription == null) {
            subscription = new Subscription(
                    ConfigService.getConfig(namespace), event -> changed.run(), Notifications.of(namespace), changed);
            subscription.config().addChangeListener(subscription.listener(), Set.of(key));
            subscription.notifications().add(changed);
        }
        List<ServiceDTO> services = new ArrayList<>(
                ApolloInjector.getInstance(ConfigServiceLocator.class).getConfigServices());
        Collections.shuffle(services);
        IOException failure = new IOException("no config service is known");
        for (ServiceDTO service : services) {
            try {
                return read(service);
            } catch (ApolloConfigStatusCodeException e) {
                failure = new IOException(
                        switch (e.getStatusCode()) {
                            case 401 -> "access is denied; check apollo.access-key.secret";
                            case 404 -> "the namespace has no release; check app.id, and publish the namespace";
                            default -> "the answer has status " + e.getStatusCode();
                        });
            } catch (ApolloConfigException e) {
                failure = new IOException("no config service answers", e);
            }
        }
        throw failure;
    }

    private @Nullable String read(ServiceDTO service) throws IOException {
        HttpResponse<ApolloConfig> reply =
                ApolloInjector.getInstance(HttpClient.class).doGet(request(service), ApolloConfig.class);
        if (reply.getStatusCode() != 304) {
            ApolloConfig release = reply.getBody();
            if (release != null && release.getConfigurations() != null) {
                document = documentIn(release.getConfigurations());
                releaseKey = release.getReleaseKey();
            } else if (releaseKey != null) {
                // Told which release we have, a server may send only the differences. Ask for the whole.
                releaseKey = null;
                return read(service);
            } else {
                throw new ApolloConfigException("the answer holds no namespace");
            }
        }
        return document;
    }

    /** A namespace in YAML is served as one text, which the client flattens into keys such as {@code a.b}. */
    private @Nullable String documentIn(Map<String, String> release) throws IOException {
        if (!YAML.matcher(namespace).find() || release.containsKey(key)) {
            return release.getOrDefault(key, defaultDocument);
        }
        Properties flat;
        try {
            flat = ApolloInjector.getInstance(YamlParser.class)
                    .yamlToProperties(release.getOrDefault(ConfigConsts.CONFIG_FILE_CONTENT_KEY, ""));
        } catch (YAMLException e) {
            // The parser's message quotes the text around the mistake, which may be another key's secret.
            throw new IOException("the namespace is not valid YAML"
                    + (e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
                            ? " at line " + (marked.getProblemMark().getLine() + 1)
                            : ""));
        }
        if (!flat.containsKey(key)
                && flat.stringPropertyNames().stream()
                        .anyMatch(name -> name.startsWith(key + "[") || name.startsWith(key + "."))) {
            throw new IOException("the key holds a YAML list or map, which Apollo splits into many keys; make it one"
                    + " text by writing | after the key's colon");
        }
        return flat.getProperty(key, defaultDocument);
    }

    /** Carries what grey releases are chosen by, so that the rules come from the same release as all else. */
    private HttpRequest request(ServiceDTO service) {
        ConfigUtil identity = ApolloInjector.getInstance(ConfigUtil.class);
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        add(query, "releaseKey", releaseKey);
        add(query, "dataCenter", identity.getDataCenter());
        add(query, "ip", identity.getLocalIp());
        add(query, "label", identity.getApolloLabel());
        add(
                query,
                "messages",
                subscription == null ? null : subscription.notifications().messages());
        String url = service.getHomepageUrl().replaceFirst("/+$", "") + "/configs/" + encoded(identity.getAppId()) + "/"
                + encoded(identity.getCluster()) + "/" + encoded(namespace) + query;
        HttpRequest request = new HttpRequest(url);
        String secret = identity.getAccessKeySecret();
        if (secret != null && !secret.isBlank()) {
            request.setHeaders(Signature.buildHttpHeaders(url, identity.getAppId(), secret));
        }
        return request;
    }

    private static void add(StringJoiner query, String name, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            query.add(name + "=" + encoded(value));
        }
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** What the client has in its cache directory, or else the default. */
    @Override
    public @Nullable String cachedCopy() {
        return subscription == null ? defaultDocument : subscription.config().getProperty(key, defaultDocument);
    }

    @Override
    public Duration refreshInterval() {
        return WHEN_NOTIFIED;
    }

    /** The client and its threads belong to the JVM, and stay. */
    @Override
    public void close() {
        if (subscription != null) {
            subscription.config().removeChangeListener(subscription.listener());
            subscription.notifications().remove(subscription.changed());
        }
    }

    private record Subscription(
            Config config, ConfigChangeListener listener, Notifications notifications, Runnable changed) {}
}
