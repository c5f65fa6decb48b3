package io.sentinel.datasource.apollo;

import com.ctrip.framework.apollo.build.ApolloInjector;
import com.ctrip.framework.apollo.core.dto.ApolloNotificationMessages;
import com.ctrip.framework.apollo.core.dto.ServiceDTO;
import com.ctrip.framework.apollo.internals.RemoteConfigRepository;
import com.ctrip.framework.apollo.util.ConfigUtil;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the client's long poll has last heard about one namespace. A config service with its cache on answers from that
 * cache, unless the request names a newer release message than the cache has seen. The client hands those messages only
 * to its repositories, so this joins the long poll as one that loads nothing. A repository cannot leave, so there is one
 * for each namespace in the JVM. Thread-safe.
 */
final class Notifications {

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, Notifications> BY_NAMESPACE = new ConcurrentHashMap<>();

    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String messages;

    private Notifications() {}

    static Notifications of(String namespace) {
        return BY_NAMESPACE.computeIfAbsent(namespace, Notifications::join);
    }

    private static Notifications join(String namespace) {
        Notifications notifications = new Notifications();
        try {
            // Its constructor adds it to the long poll.
            Object unused =
                    new RemoteConfigRepository(
                            ApolloInjector.getInstance(ConfigUtil.class).getAppId(), namespace) {
                        @Override
                        protected synchronized void sync() {}

                        @Override
                        public void onLongPollNotified(
                                ServiceDTO service, @Nullable ApolloNotificationMessages latest) {
                            notifications.heard(latest);
                        }
                    };
        } catch (NoSuchMethodError e) {
            System.getLogger(Notifications.class.getName())
                    .log(
                            Level.INFO,
                            "With an Apollo client before 2.4, a server's cache can delay a change of " + namespace
                                    + " until the next read");
        }
        return notifications;
    }

    private void heard(@Nullable ApolloNotificationMessages latest) {
        if (latest != null && !latest.isEmpty()) {
            messages = JSON.valueToTree(Map.of("details", latest.getDetails())).toString();
        }
        listeners.forEach(Runnable::run);
    }

    /** The value for a request's {@code messages} parameter; null before the first notification. */
    @Nullable
    String messages() {
        return messages;
    }

    void add(Runnable listener) {
        listeners.add(listener);
    }

    void remove(Runnable listener) {
        listeners.remove(listener);
    }
}
