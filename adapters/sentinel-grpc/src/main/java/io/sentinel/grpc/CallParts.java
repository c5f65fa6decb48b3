package io.sentinel.grpc;

import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.ClientAddresses;
import io.sentinel.spi.RequestParts;
import java.net.InetSocketAddress;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** What rules can count a server's call by: its metadata, its peer's address, and the subject of its peer's certificate. */
record CallParts(ServerCall<?, ?> call, Metadata metadata) implements RequestParts {

    @Override
    public @Nullable String read(GatewayParamFlowItem.Part part, String name) {
        if (part != GatewayParamFlowItem.Part.CLIENT_IP) {
            return new Headers(metadata).read(part, name);
        }
        return call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
                        && !peer.isUnresolved()
                ? ClientAddresses.keyOf(peer.getAddress())
                : null;
    }

    @Override
    public @Nullable String principal() {
        SSLSession session = call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
        try {
            return session == null ? null : session.getPeerPrincipal().getName();
        } catch (SSLPeerUnverifiedException noCertificate) {
            return null;
        }
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        return Stream.of(call, metadata)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElse(null);
    }
}
