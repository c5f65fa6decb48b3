package io.sentinel.internal.keys;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.RequestParts;
import java.util.Objects;

/**
 * The key of a caller that did not bring one. It has a type of its own, so that nobody can spend an address's permits
 * by sending that address as a key.
 *
 * <p>A shared store knows a key by its class name and its text. To change either would reopen the quotas spent there.
 *
 * @param address empty for all the callers that have none
 */
public record AddressKey(String address) {

    public static AddressKey of(RequestParts request) {
        return new AddressKey(Objects.requireNonNullElse(request.read(GatewayParamFlowItem.Part.CLIENT_IP, ""), ""));
    }

    @Override
    public String toString() {
        return address.isEmpty() ? "(missing)" : "(missing, from " + address + ")";
    }
}
