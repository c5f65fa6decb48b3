package io.sentinel.internal.quota;

import io.sentinel.internal.Services;
import io.sentinel.rule.CallerAttribute;
import io.sentinel.rule.GatewayParamFlowItem.Part;
import io.sentinel.rule.ParamFlowArgument;
import io.sentinel.spi.Call;
import io.sentinel.spi.QuotaResolver;
import io.sentinel.spi.RequestParts;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a caller's key or plan from a call. */
public final class AttributeReader {

    private final String user;
    private final CallerAttribute attribute;
    private final int position;
    private final Services services;

    /** @param user what reads it, as the subject of a warning */
    public AttributeReader(String user, CallerAttribute attribute, Services services) {
        this.user = user;
        this.attribute = attribute;
        this.position = attribute.source() == CallerAttribute.Source.ARGUMENT ? Integer.parseInt(attribute.name()) : 0;
        this.services = services;
    }

    /** Null if it is absent, blank or unreadable. A caller can cause the last, as with a malformed query. */
    public @Nullable String read(Call call, RequestParts request) {
        try {
            String value = valueOf(call, request);
            return value == null || value.isBlank() ? null : value;
        } catch (Throwable fault) {
            // Only the class is logged, as a message may quote the key.
            warn("cannot read " + attribute + ", because of a "
                    + fault.getClass().getName());
            return null;
        }
    }

    private @Nullable String valueOf(Call call, RequestParts request) {
        String name = attribute.name();
        return switch (attribute.source()) {
            case CLIENT_IP -> request.read(Part.CLIENT_IP, name);
            case PRINCIPAL -> principalOf(request);
            case CLAIM -> claimOf(request, name);
            case HEADER -> request.read(Part.HEADER, name);
            case QUERY -> request.read(Part.URL_PARAM, name);
            case COOKIE -> request.read(Part.COOKIE, name);
            case PATH -> request.read(Part.PATH_VARIABLE, name);
            case ORIGIN -> call.caller().origin();
            case ARGUMENT -> argumentOf(call);
            case BEAN -> resolve(new CountedCall(call, call.resource(), request, List.of(), call.nanos()));
        };
    }

    private @Nullable String principalOf(RequestParts request) {
        String own = request.principal();
        return own != null ? own : threadUser().principal();
    }

    private @Nullable String claimOf(RequestParts request, String name) {
        String own = request.claim(name);
        return own != null || request.principal() != null ? own : threadUser().claim(name);
    }

    private RequestParts threadUser() {
        return Objects.requireNonNull(services.threadUser().get());
    }

    private @Nullable String argumentOf(Call call) {
        int at = position < 0 ? call.argumentCount() + position : position;
        Object argument = at >= 0 && at < call.argumentCount() ? call.argument(at) : null;
        Object key = argument instanceof ParamFlowArgument keyed ? keyed.paramFlowKey() : argument;
        if (key == null) {
            return null;
        }
        // An array's own text is its identity, so each fresh copy would get a count of its own.
        return key.getClass().isArray() ? Arrays.deepToString(new Object[] {key}) : key.toString();
    }

    private @Nullable String resolve(Call call) {
        QuotaResolver resolver = services.quotaResolvers().get(attribute.name());
        if (resolver == null) {
            warn("reads " + attribute + ", but no QuotaResolver has that name");
            return null;
        }
        return resolver.resolve(call);
    }

    private void warn(String problem) {
        services.faults().warnOnce(user + " " + problem + ". Such calls count as having none.");
    }
}
