package io.sentinel.datasource.nacos;

import com.alibaba.nacos.api.PropertyKeyConst;
import com.alibaba.nacos.api.config.ConfigFactory;
import com.alibaba.nacos.api.config.ConfigService;
import com.alibaba.nacos.api.config.listener.AbstractListener;
import com.alibaba.nacos.api.config.listener.Listener;
import com.alibaba.nacos.api.exception.NacosException;
import io.sentinel.datasource.remote.RuleStore;
import io.sentinel.datasource.remote.StoreSettings;
import io.sentinel.rule.RuleFault;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A configuration in Nacos.
 *
 * <p>The client's {@code getConfig} hides a failure behind its snapshot on disk, or behind null if it has none, which
 * would revert or clear the rules. {@code getConfigAndSignListener} asks the server and throws, and adding one listener
 * again changes nothing, so that is how this store reads.
 */
public final class NacosStore implements RuleStore {

    private static final long TIMEOUT_MS = 3000;
    private static final long SETTLING_MS = 200;
    private static final Pattern ENDPOINT = Pattern.compile("(?:http://)?([^/]+?)(?::(\\d{1,5}))?/?");

    /** The client gives up on connecting for its login after this long, and then asks without a token. */
    private static final long LOGIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /**
     * Makes every client ask for the empty namespace, which all servers take for the default one. A 3.x client replaces
     * a blank namespace with {@code public}, which a 2.x server does not know, or knows only when queried. It tests for
     * white space and then trims, so a control character passes the test and is trimmed away.
     */
    private static final String DEFAULT_NAMESPACE = "\u0001";

    private final Properties settings = new Properties();
    private final String group;
    private final String dataId;
    private final String location;
    private @Nullable ConfigService client;
    private @Nullable Listener listener;

    /** @param serverAddr a comma-separated list of {@code host:port} */
    public NacosStore(String serverAddr, String group, String dataId) {
        this(settingsFor(serverAddr), group, dataId);
    }

    /**
     * @param settings the Nacos client's own. An {@code endpoint}, which may have a port, beats {@code serverAddr}. The
     *     {@code namespace} {@code public} is the default one, as the console calls it.
     * @param group blank for {@code DEFAULT_GROUP}
     */
    public NacosStore(Properties settings, String group, String dataId) {
        settings.stringPropertyNames().forEach(key -> this.settings.put(key, settings.getProperty(key)));
        settings.forEach((key, value) -> this.settings.put(key, value.toString()));
        this.group = group.isBlank() ? "DEFAULT_GROUP" : group.strip();
        this.dataId = StoreSettings.required("data-id", dataId, "the Data ID of the rules");
        String endpoint = this.settings.getProperty(PropertyKeyConst.ENDPOINT, "");
        String server = endpoint.isBlank()
                ? StoreSettings.address("server-addr", this.settings.getProperty(PropertyKeyConst.SERVER_ADDR))
                : useEndpoint(StoreSettings.address("endpoint", endpoint));
        String namespace =
                this.settings.getProperty(PropertyKeyConst.NAMESPACE, "").strip();
        if (namespace.isEmpty() || namespace.equals("public")) {
            namespace = "";
            this.settings.setProperty(PropertyKeyConst.NAMESPACE, DEFAULT_NAMESPACE);
        }
        this.location =
                "nacos " + server + " " + (namespace.isEmpty() ? "" : namespace + "/") + this.group + "/" + this.dataId;
    }

    private static Properties settingsFor(String serverAddr) {
        Properties settings = new Properties();
        settings.setProperty(PropertyKeyConst.SERVER_ADDR, serverAddr);
        return settings;
    }

    private String useEndpoint(String endpoint) {
        settings.remove(PropertyKeyConst.SERVER_ADDR);
        Matcher parts = ENDPOINT.matcher(endpoint);
        if (!parts.matches()) {
            throw new IllegalArgumentException(new RuleFault("endpoint", endpoint, "host or host:port").toString());
        }
        settings.setProperty(PropertyKeyConst.ENDPOINT, parts.group(1));
        if (parts.group(2) != null) {
            settings.setProperty(PropertyKeyConst.ENDPOINT_PORT, parts.group(2));
        }
        return endpoint;
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public List<String> identity() {
        return List.of(
                location,
                settings.getProperty(PropertyKeyConst.CONTEXT_PATH, ""),
                settings.getProperty(PropertyKeyConst.ENDPOINT_CLUSTER_NAME, ""));
    }

    @Override
    public @Nullable String read(Runnable changed) throws IOException {
        if (listener == null) {
            listener = new AbstractListener() {
                @Override
                public void receiveConfigInfo(String document) {
                    changed.run();
                }
            };
        }
        ClientLogs.hideSecrets();
        boolean slowLogin = false;
        try {
            if (client == null) {
                long began = System.nanoTime();
                client = ConfigFactory.createConfigService(settings);
                slowLogin = settings.containsKey(PropertyKeyConst.USERNAME)
                        && System.nanoTime() - began > LOGIN_PATIENCE_NANOS;
            }
            return client.getConfigAndSignListener(dataId, group, TIMEOUT_MS, listener);
        } catch (NacosException e) {
            throw switch (e.getErrCode()) {
                case NacosException.NO_RIGHT ->
                    new IOException(
                            "access is denied; check the credentials",
                            slowLogin ? new TimeoutException("the login may have timed out, and is repeated") : e);
                case NacosException.CLIENT_DISCONNECT ->
                    new IOException("no connection; the client uses the server's port plus 1000");
                default -> new IOException("the request failed", e);
            };
        }
    }

    /** The client's failover file, or else its snapshot. */
    @Override
    public @Nullable String cachedCopy() throws NacosException {
        return client == null ? null : client.getConfig(dataId, group, TIMEOUT_MS);
    }

    @Override
    public boolean prefersCachedCopy() {
        return true;
    }

    @Override
    public Duration refreshInterval() {
        return WHEN_NOTIFIED;
    }

    /**
     * The client closes its connections before it stops its listening thread, which may open a new one in between, most
     * often during an outage. That one would reconnect for ever, so the client is shut down again a moment later.
     */
    @Override
    public void close() throws NacosException {
        if (client == null) {
            return;
        }
        client.shutDown();
        try {
            Thread.sleep(SETTLING_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        client.shutDown();
        ListenerThreads.end(client);
    }
}
