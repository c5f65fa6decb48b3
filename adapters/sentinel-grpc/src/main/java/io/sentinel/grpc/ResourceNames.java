package io.sentinel.grpc;

import io.grpc.InternalServer;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.sentinel.Sentinel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Names a call's resource after its method. A server's fallback registry, as a proxy has, takes any method that a client
 * asks for. Such calls share one resource on each side, unless a rule mentions the method.
 */
final class ResourceNames {

    static final String UNLISTED_ON_SERVER = "grpc:unlisted:server";
    static final String UNLISTED_ON_CLIENT = "grpc:unlisted:client";

    /** The method of the call that is being handled, if the server does not list it. */
    static final io.grpc.Context.Key<String> UNLISTED = io.grpc.Context.key("sentinel-unlisted-method");

    private final Set<String> listed = ConcurrentHashMap.newKeySet();

    /** Whether the server that is handling this call has a service that declares the method. */
    boolean isListed(String method) {
        if (listed.contains(method)) {
            return true;
        }
        // gRPC's own reflection service finds its server this way. Only gRPC's own servers have fallback registries.
        Server server = InternalServer.SERVER_CONTEXT_KEY.get();
        if (server == null) {
            return true;
        }
        boolean found = server.getServices().stream().anyMatch(service -> service.getMethod(method) != null);
        if (found) {
            listed.add(method);
        }
        return found;
    }

    static String onClient(MethodDescriptor<?, ?> method, Sentinel engine) {
        String name = method.getFullMethodName();
        return name.equals(UNLISTED.get()) && !engine.rules().mention(name) ? UNLISTED_ON_CLIENT : name;
    }
}
