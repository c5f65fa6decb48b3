package io.sentinel.spring.http;

import io.sentinel.spi.ClientAddresses;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The addresses whose word is taken about who a request is from. */
public final class TrustedProxies {

    /** The ranges that are not routed on the internet: RFC 1918, 6598 and 4193, loopback and link-local. */
    private static final List<String> PRIVATE = List.of(
            "10.0.0.0/8",
            "172.16.0.0/12",
            "192.168.0.0/16",
            "100.64.0.0/10",
            "127.0.0.0/8",
            "169.254.0.0/16",
            "::1",
            "fc00::/7",
            "fe80::/10");

    private static final Pattern NOTATION = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

    private final List<Network> networks;

    private TrustedProxies(Stream<String> networks) {
        this.networks = networks.map(Network::parse).toList();
    }

    /**
     * The private addresses, and the listed ones too.
     *
     * @param listed addresses, or networks such as {@code 203.0.113.0/24}
     * @throws IllegalArgumentException if one is neither
     */
    public static TrustedProxies privateAnd(List<String> listed) {
        return new TrustedProxies(Stream.concat(PRIVATE.stream(), listed.stream()));
    }

    /** As {@link #privateAnd}, for a server that has its own list of the private proxies and has passed those. */
    public static TrustedProxies only(List<String> listed) {
        return new TrustedProxies(listed.stream());
    }

    public boolean include(InetAddress address) {
        byte[] bytes = address.getAddress();
        for (Network network : networks) {
            if (network.has(bytes)) {
                return true;
            }
        }
        return false;
    }

    private static final class Network {

        private final byte[] start;
        private final int bits;

        private Network(byte[] start, int bits) {
            this.start = start;
            this.bits = bits;
        }

        static Network parse(String text) {
            Matcher parts = NOTATION.matcher(text.strip());
            InetAddress address = parts.matches() ? ClientAddresses.parse(parts.group(1)) : null;
            if (address != null) {
                byte[] start = address.getAddress();
                int bits = parts.group(2) == null ? start.length * 8 : Integer.parseInt(parts.group(2));
                if (bits <= start.length * 8) {
                    return new Network(start, bits);
                }
            }
            throw new IllegalArgumentException("The trusted proxy is '" + text
                    + "'; use an IP address or a network, such as 203.0.113.7 or 203.0.113.0/24");
        }

        boolean has(byte[] address) {
            if (address.length != start.length) {
                return false;
            }
            for (int i = 0; i * 8 < bits; i++) {
                int mask = 0xff00 >> Math.min(8, bits - i * 8);
                if (((address[i] ^ start[i]) & mask & 0xff) != 0) {
                    return false;
                }
            }
            return true;
        }
    }
}
