package io.sentinel.spring.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sentinel.spring.http.ClientAddressResolver.Strategy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientAddressResolverTest {

    private static final TrustedProxies PROXIES =
            TrustedProxies.privateAnd(List.of("198.51.100.128/25", "2001:db8:ffff::1"));

    private static String clientOf(TrustedProxies proxies, String header, String peer, Map<String, List<String>> sent) {
        return new ClientAddressResolver(Strategy.FRAMEWORK, proxies, header)
                .hopsOf(peer, sent::get)
                .clientKey("192.0.2.99");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # Peer        | X-Forwarded-For                                  | Client
            10.0.0.1      | 203.0.113.7                                      | 203.0.113.7
            10.0.0.1      | 192.0.2.1, 203.0.113.7, 172.31.0.2, 100.64.0.1   | 203.0.113.7
            10.0.0.1      | 10.9.9.9, 203.0.113.7:4711                       | 203.0.113.7
            10.0.0.1      | ,,junk" ,203.0.113.7                             | 203.0.113.7
            10.0.0.1      | 192.0.2.1, 172.32.0.1                            | 172.32.0.1
            10.0.0.1      | 192.0.2.1, 203.0.113.7, 198.51.100.128           | 203.0.113.7
            10.0.0.1      | 192.0.2.1, 198.51.100.127                        | 198.51.100.127
            ::1           | 192.0.2.1, [2001:DB8::7]:80, 2001:db8:ffff::1, fd00::1 | 2001:db8:0:0::/64
            ::1           | 192.0.2.1, 2001:db8:ffff::2                      | 2001:db8:ffff:0::/64
            10.0.0.1      | 192.168.1.5, 10.0.0.2                            | 192.168.1.5
            10.0.0.1      | 192.0.2.1, unknown                               | 10.0.0.1
            10.0.0.1      | ''                                               | 10.0.0.1
            203.0.113.7   | 192.0.2.1                                        | 203.0.113.7
            unknown       | 192.0.2.1                                        | unknown
                          | 192.0.2.1, 203.0.113.7                           | 203.0.113.7
                          | 192.0.2.1, unknown                               | unknown
                          | ''                                               | 192.0.2.99
            """)
    void theClientIsTheNearestAddressThatIsNoProxy(String peer, String header, String client) {
        assertThat(clientOf(PROXIES, null, peer, Map.of("X-Forwarded-For", List.of(header))))
                .isEqualTo(client);
    }

    @Test
    void aProxyMayAppendALineOfItsOwn() {
        assertThat(clientOf(PROXIES, null, "10.0.0.1", Map.of("X-Forwarded-For", List.of("192.0.2.1", "203.0.113.7"))))
                .isEqualTo("203.0.113.7");
    }

    @Test
    void forwardedIsReadOnlyWithoutTheUsualHeaderOrWhenItIsNamed() {
        List<String> forwarded = List.of("for=\"192.0.2.1, proto=https;For=\"[2001:db8::7]:80\";by=_a, for=10.0.0.2");
        Map<String, List<String>> both = Map.of("Forwarded", forwarded, "X-Forwarded-For", List.of("203.0.113.7"));

        assertThat(clientOf(PROXIES, null, "10.0.0.1", Map.of("Forwarded", forwarded)))
                .isEqualTo("2001:db8:0:0::/64");
        assertThat(clientOf(PROXIES, null, "10.0.0.1", both)).isEqualTo("203.0.113.7");
        assertThat(clientOf(PROXIES, "Forwarded", "10.0.0.1", both)).isEqualTo("2001:db8:0:0::/64");
        assertThat(clientOf(PROXIES, "X-Real-IP", "10.0.0.1", both)).isEqualTo("10.0.0.1");
    }

    @Test
    void aPrivateAddressIsAClientWhereTheServerHasPassedItsOwnProxies() {
        Map<String, List<String>> sent = Map.of("X-Forwarded-For", List.of("192.0.2.1"));

        assertThat(clientOf(TrustedProxies.only(List.of()), null, "10.1.1.5", sent))
                .isEqualTo("10.1.1.5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"proxy.example", "10.0.0.0/33", "10\\.0\\..*", ""})
    void aProxyThatIsNoAddressIsAFault(String proxy) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TrustedProxies.privateAnd(List.of(proxy)))
                .withMessageContainingAll("'" + proxy + "'", "203.0.113.0/24");
    }
}
