package io.sentinel.it.sources;

import com.alibaba.nacos.api.config.remote.request.ConfigBatchListenRequest;
import com.alibaba.nacos.api.config.remote.request.ConfigChangeNotifyRequest;
import com.alibaba.nacos.api.config.remote.request.ConfigQueryRequest;
import com.alibaba.nacos.api.config.remote.response.ConfigChangeBatchListenResponse;
import com.alibaba.nacos.api.config.remote.response.ConfigQueryResponse;
import com.alibaba.nacos.api.grpc.auto.BiRequestStreamGrpc;
import com.alibaba.nacos.api.grpc.auto.Payload;
import com.alibaba.nacos.api.grpc.auto.RequestGrpc;
import com.alibaba.nacos.api.remote.request.ServerCheckRequest;
import com.alibaba.nacos.api.remote.response.HealthCheckResponse;
import com.alibaba.nacos.api.remote.response.Response;
import com.alibaba.nacos.api.remote.response.ServerCheckResponse;
import com.alibaba.nacos.common.remote.PayloadRegistry;
import com.alibaba.nacos.common.remote.client.grpc.GrpcUtils;
import com.alibaba.nacos.common.utils.MD5Utils;
import com.alibaba.nacos.shaded.io.grpc.Server;
import com.alibaba.nacos.shaded.io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import com.alibaba.nacos.shaded.io.grpc.stub.ServerCallStreamObserver;
import com.alibaba.nacos.shaded.io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The configuration service of Nacos 2 and 3 over gRPC: queries, listening by MD5, and pushes. It names the default
 * namespace as the real server of each {@link Version} does.
 */
final class NacosStandIn implements AutoCloseable {

    static final String NAMESPACE = "staging";
    static final String GROUP = "SENTINEL_GROUP";
    static final String TOKEN = "a-token";

    private final Map<List<String>, String> configurations = new ConcurrentHashMap<>();
    private final Set<StreamObserver<Payload>> clients = ConcurrentHashMap.newKeySet();
    private final Server server;

    /** Connections stay up, but queries fail, as they do while the server's storage is down. */
    volatile boolean failing;

    volatile Version version = Version.V3_0;
    volatile boolean authenticating = true;

    /** Queries get no answer at all. */
    volatile boolean mute;

    /** How long a new connection waits for its greeting. */
    volatile long greetingDelayMs;

    /** How often a listener was told that its document is out of date. */
    final AtomicInteger staleListeners = new AtomicInteger();

    enum Version {
        /** The default namespace is the empty one, and {@code public} is another. */
        V2_4,
        /** The same, except that a query, though not a listener, may call it {@code public}. */
        V2_5,
        /** It is {@code public}, and clients may still call it by the empty name. */
        V3_0
    }

    NacosStandIn() throws IOException {
        PayloadRegistry.init();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .directExecutor()
                .addService(new Requests())
                .addService(new Pushes())
                .build()
                .start();
    }

    int port() {
        return server.getPort();
    }

    /** Null deletes. */
    void publish(String dataId, String content) {
        publish(NAMESPACE, dataId, content);
    }

    /** As the console does, where the default namespace is the empty one here. */
    synchronized void publish(String namespace, String dataId, String content) {
        configurations.compute(List.of(namespace, GROUP, dataId), (key, old) -> content);
        for (String tenant :
                namespace.isEmpty() && version == Version.V3_0 ? List.of("", "public") : List.of(namespace)) {
            Payload notice = GrpcUtils.convert(ConfigChangeNotifyRequest.build(dataId, GROUP, tenant));
            clients.forEach(client -> client.onNext(notice));
        }
    }

    private String content(String tenant, boolean publicIsDefault, String group, String dataId) {
        String namespace = tenant == null || (publicIsDefault && tenant.equals("public")) ? "" : tenant;
        return configurations.get(List.of(namespace, group, dataId));
    }

    private Response query(ConfigQueryRequest query, String token) {
        String content = content(query.getTenant(), version != Version.V2_4, query.getGroup(), query.getDataId());
        if (authenticating && !TOKEN.equals(token)) {
            return ConfigQueryResponse.buildFailResponse(ConfigQueryResponse.NO_RIGHT, "user not found");
        } else if (failing) {
            return ConfigQueryResponse.buildFailResponse(500, "storage is down");
        }
        return content == null
                ? ConfigQueryResponse.buildFailResponse(ConfigQueryResponse.CONFIG_NOT_FOUND, "config data not exist")
                : ConfigQueryResponse.buildSuccessResponse(content);
    }

    private Response listen(ConfigBatchListenRequest request) {
        ConfigChangeBatchListenResponse changed = new ConfigChangeBatchListenResponse();
        for (ConfigBatchListenRequest.ConfigListenContext known : request.getConfigListenContexts()) {
            String content = content(known.getTenant(), version == Version.V3_0, known.getGroup(), known.getDataId());
            if (!(content == null ? "" : MD5Utils.md5Hex(content, "UTF-8")).equals(known.getMd5())) {
                staleListeners.incrementAndGet();
                changed.addChangeConfig(known.getDataId(), known.getGroup(), known.getTenant());
            }
        }
        return changed;
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private final class Requests extends RequestGrpc.RequestImplBase {
        @Override
        public void request(Payload payload, StreamObserver<Payload> reply) {
            Object request = GrpcUtils.parse(payload);
            Response response = new HealthCheckResponse();
            if (request instanceof ServerCheckRequest) {
                response = new ServerCheckResponse(UUID.randomUUID().toString(), false);
            } else if (request instanceof ConfigQueryRequest query) {
                response = query(query, query.getHeader("accessToken"));
            } else if (request instanceof ConfigBatchListenRequest listen) {
                response = listen(listen);
            }
            Payload answer = GrpcUtils.convert(response);
            Runnable send = () -> {
                reply.onNext(answer);
                reply.onCompleted();
            };
            if (request instanceof ServerCheckRequest && greetingDelayMs > 0) {
                CompletableFuture.delayedExecutor(greetingDelayMs, TimeUnit.MILLISECONDS)
                        .execute(send);
            } else if (!(mute && request instanceof ConfigQueryRequest)) {
                send.run();
            }
        }
    }

    private final class Pushes extends BiRequestStreamGrpc.BiRequestStreamImplBase {
        @Override
        public StreamObserver<Payload> requestBiStream(StreamObserver<Payload> client) {
            ((ServerCallStreamObserver<Payload>) client).setOnCancelHandler(() -> clients.remove(client));
            clients.add(client);
            return new StreamObserver<>() {
                @Override
                public void onNext(Payload setUpOrAcknowledgement) {}

                @Override
                public void onError(Throwable failure) {
                    clients.remove(client);
                }

                @Override
                public void onCompleted() {
                    clients.remove(client);
                }
            };
        }
    }
}
