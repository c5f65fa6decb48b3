package io.sentinel.dashboard.alibaba;

import io.sentinel.dashboard.DashboardProperties;
import io.sentinel.dashboard.fleet.InstanceState;
import io.sentinel.dashboard.security.Callers;
import io.sentinel.dashboard.storage.Texts;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.HeartbeatReply;
import io.sentinel.transport.wire.Protocol;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.security.web.util.matcher.IpAddressMatcher;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Tells our applications which dashboard this is, and registers Alibaba's. */
@RestController
class HeartbeatController {

    private static final Log LOG = LogFactory.getLog(HeartbeatController.class);
    private static final Set<String> GATEWAY_TYPES = Set.of("1", "11", "12");

    private final List<IpAddressMatcher> networks;
    private final Visits visits;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    HeartbeatController(DashboardProperties properties, Visits visits) {
        this.networks = properties.acceptedAlibabaNetworks().stream()
                .map(IpAddressMatcher::new)
                .toList();
        this.visits = visits;
    }

    /** A refusal is a 200, as Alibaba's client expects. Its Netty transport sends the heartbeat as a GET. */
    @RequestMapping(
            path = Protocol.HEARTBEAT,
            method = {RequestMethod.POST, RequestMethod.GET},
            produces = MediaType.APPLICATION_JSON_VALUE)
    HeartbeatReply heartbeat(HttpServletRequest request) {
        try {
            if (request.getParameter(Protocol.PROBE) == null) {
                register(request);
            }
            return new HeartbeatReply(true, 0, "success", Protocol.VERSION);
        } catch (ResponseStatusException e) {
            return new HeartbeatReply(false, -1, e.getReason(), Protocol.VERSION);
        }
    }

    /** The heartbeat's own {@code ip} is ignored: anyone could name any address there. */
    private void register(HttpServletRequest request) {
        String address = request.getRemoteAddr();
        if (Callers.isProxied(request)) {
            throw refusal(
                    "The heartbeat came through a proxy, which hides its address; send it to the dashboard itself");
        }
        if (networks.stream().noneMatch(network -> network.matches(address))) {
            throw refusal(address + " is not in sentinel.dashboard.alibaba-networks");
        }
        String portText = text(request, "port");
        int port = portText.matches("\\d{1,5}") ? Integer.parseInt(portText) : 0;
        if (port < 1 || port > 65535) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "port must be 1 to 65535");
        }
        visits.heartbeat(
                Texts.requireName("app", request.getParameter("app")),
                new InstanceState(
                        address,
                        port,
                        text(request, "hostname"),
                        text(request, "v"),
                        GATEWAY_TYPES.contains(text(request, "app_type")),
                        Applied.NOTHING,
                        0));
    }

    /** That client does not read the reply, so the operator learns of a refusal only from the log. */
    private ResponseStatusException refusal(String reason) {
        if (!refusalLogged.getAndSet(true)) {
            LOG.warn("An application on Alibaba's client was refused, and later ones are not logged: " + reason);
        }
        return new ResponseStatusException(HttpStatus.FORBIDDEN, reason);
    }

    private static String text(HttpServletRequest request, String name) {
        return Texts.storable(Objects.requireNonNullElse(request.getParameter(name), ""), Protocol.MAX_NAME_LENGTH);
    }
}
