package io.sentinel;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.RequestParts;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A request made of pairs such as {@code ip=192.0.2.1}, {@code x-key=ann} or {@code claim.plan=pro}. */
record FakeRequest(Map<String, String> parts) implements RequestParts {

    static FakeRequest with(String... pairs) {
        return new FakeRequest(Arrays.stream(pairs)
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    @Override
    public String read(GatewayParamFlowItem.Part part, String name) {
        return parts.get(
                switch (part) {
                    case CLIENT_IP -> "ip";
                    case HOST -> "host";
                    case HEADER -> name.toLowerCase(Locale.ROOT);
                    case URL_PARAM -> "query." + name;
                    case COOKIE -> "cookie." + name;
                    case PATH_VARIABLE -> "path." + name;
                });
    }

    @Override
    public String principal() {
        return parts.get("principal");
    }

    @Override
    public String claim(String name) {
        return parts.get("claim." + name);
    }
}
