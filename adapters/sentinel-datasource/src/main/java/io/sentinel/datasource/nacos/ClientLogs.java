package io.sentinel.datasource.nacos;

import com.alibaba.nacos.api.remote.request.Request;
import com.alibaba.nacos.client.utils.LogUtils;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.LoggerFactory;

/**
 * Keeps secrets out of what the Nacos client logs. It logs a request that got no answer with its headers, which hold the
 * access token, and it logs all or part of the password when it starts and when a login fails. It sets the levels of its
 * loggers itself, so only a filter on the whole logging system holds. That filter serves every Nacos client of the JVM,
 * and leaves all other loggers alone.
 */
final class ClientLogs {

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private ClientLogs() {}

    /** Adds the filter unless it is there. Call it often, as a logging system drops its filters when it is reloaded. */
    static synchronized void hideSecrets() {
        try {
            // This makes the client set up its logging, which has to come before the filter.
            LogUtils.logger(ClientLogs.class);
            ILoggerFactory loggers = LoggerFactory.getILoggerFactory();
            String system = loggers.getClass().getName();
            if (system.startsWith("ch.qos.logback.")) {
                LogbackFilter.addTo(loggers);
            } else if (system.startsWith("org.apache.logging.slf4j.")) {
                Log4jFilter.add();
            }
        } catch (LinkageError | RuntimeException e) {
            if (WARNED.compareAndSet(false, true)) {
                System.getLogger(ClientLogs.class.getName())
                        .log(Level.WARNING, "The Nacos client's secrets cannot be kept out of its log: " + e);
            }
        }
    }

    /**
     * Replaces those arguments of a line that hold secrets, before the line is formatted.
     *
     * @return whether the line may be logged
     */
    static boolean redact(String logger, @Nullable String format, @Nullable Object @Nullable [] arguments) {
        if (format == null || !logger.startsWith("com.alibaba.nacos.")) {
            return true;
        }
        for (int i = 0; arguments != null && i < arguments.length; i++) {
            if (arguments[i] instanceof Request request) {
                arguments[i] = request.getClass().getSimpleName();
            } else if (format.contains("login") && arguments[i] instanceof Map<?, ?> form) {
                Map<Object, Object> shown = new LinkedHashMap<>(form);
                shown.replace("password", "******");
                arguments[i] = shown;
            }
        }
        return !format.startsWith("Nacos client key init properties")
                || !(format.contains("password=") || format.contains("secretKey="));
    }
}
