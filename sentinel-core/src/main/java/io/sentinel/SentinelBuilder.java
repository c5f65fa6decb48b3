package io.sentinel;

import io.sentinel.internal.Discovery;
import io.sentinel.internal.JdkSystemMonitor;
import io.sentinel.internal.Services;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.spi.SentinelSettings;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.ManualTimeSource;
import io.sentinel.time.TimeSource;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Configures an engine. It starts from the {@code csp.sentinel.*} {@link JvmSettings}, so what is set here wins over
 * them. By default the engine writes no file, opens no port and sets no system property.
 */
public final class SentinelBuilder {

    /** Stands in for the size of a heap that reports no limit. */
    private static final long LARGEST_HEAP_BYTES = 1L << 40;

    private TimeSource time = TimeSource.system();
    private SystemMonitor monitor = new JdkSystemMonitor();
    private @Nullable ClassLoader extensionLoader =
            Objects.requireNonNullElse(Thread.currentThread().getContextClassLoader(), Sentinel.class.getClassLoader());
    private String appName = JvmSettings.mainProgram();
    private boolean adaptive;
    private OutboundSettings outbound = OutboundSettings.OFF;
    private int coldFactor = 3;
    private int maxResources = 10_000;
    private int maxOriginsPerResource = 1000;
    private int maxCallers = 20_000;
    private long keyMemoryBytes = Math.min(Runtime.getRuntime().maxMemory(), LARGEST_HEAP_BYTES) / 8;

    private @Nullable Path logDirectory;
    private boolean pidInLogNames;
    private Charset logCharset = StandardCharsets.UTF_8;
    private boolean metricLog = true;
    private long metricFileBytes = 50L << 20;
    private int metricFileCount = 6;

    SentinelBuilder() {
        apply(JvmSettings.load());
    }

    /** Takes over the settings that are present. One that cannot be used is logged and left out. */
    public SentinelBuilder apply(JvmSettings settings) {
        settings.appName().ifPresent(this::appName);
        settings.use("flow.cold.factor", value -> coldFactor(Integer.parseInt(value)));
        settings.use("log.dir", value -> logDirectory(Path.of(value)));
        settings.use("log.use.pid", value -> pidInLogNames(Boolean.parseBoolean(value)));
        settings.use("charset", value -> logCharset(Charset.forName(value)));
        settings.use("metric.flush.interval", value -> metricLog = Long.parseLong(value) > 0);
        settings.use("metric.file.single.size", value -> metricFileBytes(Long.parseLong(value)));
        settings.use("metric.file.total.count", value -> metricFileCount(Integer.parseInt(value)));
        return this;
    }

    /** The real clocks by default; tests use a {@link ManualTimeSource}. */
    public SentinelBuilder timeSource(TimeSource time) {
        this.time = time;
        return this;
    }

    /** What the JDK reports, by default. */
    public SentinelBuilder systemMonitor(SystemMonitor monitor) {
        this.monitor = monitor;
        return this;
    }

    /** Where {@link ServiceLoader} looks for extensions: the context class loader by default, and nowhere if null. */
    public SentinelBuilder extensionsFrom(@Nullable ClassLoader loader) {
        this.extensionLoader = loader;
        return this;
    }

    /** Names the metric log; the main class or jar by default. */
    public SentinelBuilder appName(String appName) {
        this.appName = appName;
        return this;
    }

    /**
     * Protects the service from overload with no numbers to set: finds how many inbound calls it can have in flight,
     * and refuses the rest, the lower {@link io.sentinel.spi.Priority priorities} first. Off by default.
     */
    public SentinelBuilder adaptive(boolean adaptive) {
        this.adaptive = adaptive;
        return this;
    }

    /** Turns on the protection between services: healthy instances, deadlines, retries and back-pressure. Off by default. */
    public SentinelBuilder outbound(OutboundSettings outbound) {
        this.outbound = outbound;
        return this;
    }

    /** How many times slower a cold resource starts under a warm-up rule: 3 by default, at least 2. */
    public SentinelBuilder coldFactor(int coldFactor) {
        this.coldFactor = (int) atLeast(2, coldFactor, "The cold factor");
        return this;
    }

    /** How many resources get statistics of their own, besides those that rules name; 10,000 by default. */
    public SentinelBuilder maxResources(int max) {
        this.maxResources = (int) atLeast(1, max, "The number of resources");
        return this;
    }

    /** How many of a resource's origins get statistics of their own; 1,000 by default. */
    public SentinelBuilder maxOriginsPerResource(int max) {
        this.maxOriginsPerResource = (int) atLeast(0, max, "The number of origins");
        return this;
    }

    /** How many origins and entrances get statistics in all, besides each resource's first; 20,000 by default. */
    public SentinelBuilder maxCallers(int max) {
        this.maxCallers = (int) atLeast(0, max, "The number of callers");
        return this;
    }

    /**
     * The heap that all rules together may use for what they count by key, origin or resource name: an eighth of the
     * heap by default, and at least 4 KiB. Past it, limits still hold, and a few calls may be refused early.
     */
    public SentinelBuilder keyMemoryBytes(long bytes) {
        this.keyMemoryBytes = atLeast(4096, bytes, "The key memory in bytes");
        return this;
    }

    /** Turns on the metric and block logs. The directory is made when there is first something to write. */
    public SentinelBuilder logDirectory(Path directory) {
        this.logDirectory = directory;
        return this;
    }

    /** Puts the process id in the names of log files, for processes that share a directory. */
    public SentinelBuilder pidInLogNames(boolean pidInLogNames) {
        this.pidInLogNames = pidInLogNames;
        return this;
    }

    /** UTF-8 by default. */
    public SentinelBuilder logCharset(Charset charset) {
        this.logCharset = charset;
        return this;
    }

    /** The size at which a new metric file is begun; 50 MiB by default. */
    public SentinelBuilder metricFileBytes(long bytes) {
        this.metricFileBytes = atLeast(1, bytes, "The size of a metric file");
        return this;
    }

    /** How many metric files are kept; 6 by default. */
    public SentinelBuilder metricFileCount(int count) {
        this.metricFileCount = (int) atLeast(1, count, "The number of metric files");
        return this;
    }

    /** A new engine, which the caller closes. The static API uses it only once it is {@linkplain Sentinel#register registered}. */
    public Sentinel build() {
        Sentinel engine = assemble();
        engine.extensions().discover(engine.rules());
        return engine;
    }

    /** An engine whose extensions are still to be discovered. */
    Sentinel assemble() {
        SentinelSettings settings = new SentinelSettings(
                appName,
                adaptive,
                coldFactor,
                maxResources,
                maxOriginsPerResource,
                maxCallers,
                keyMemoryBytes,
                logDirectory,
                pidInLogNames,
                logCharset,
                metricLog,
                metricFileBytes,
                metricFileCount);
        Services services = Services.create(settings, time, monitor);
        return new Sentinel(services, outbound, new Discovery(extensionLoader, services.faults()));
    }

    private static long atLeast(long min, long value, String what) {
        if (value < min) {
            throw new IllegalArgumentException(what + " is " + value + "; use " + min + " or more");
        }
        return value;
    }
}
