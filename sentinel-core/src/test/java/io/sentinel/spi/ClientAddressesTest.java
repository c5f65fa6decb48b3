package io.sentinel.spi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientAddressesTest {

    @ParameterizedTest
    @CsvSource({
        "203.0.113.7, 203.0.113.7",
        "203.0.113.7:51234, 203.0.113.7",
        "203.000.113.007, 203.0.113.7",
        "::ffff:203.0.113.7, 203.0.113.7",
        "[::FFFF:cb00:7107]:443, 203.0.113.7",
        "2001:db8:0:1::7, 2001:db8:0:1::/64",
        "2001:0DB8:0000:0001:ffff:ffff:ffff:ffff, 2001:db8:0:1::/64",
        "[2001:db8:0:1::7]:51234, 2001:db8:0:1::/64",
        "2001:db8:0:1:1:2:3:4:51234, 2001:db8:0:1::/64",
        "2001:db8:0:2::7, 2001:db8:0:2::/64",
        "fe80::1%no-such-interface, fe80:0:0:0::/64",
        "[fe80::1%3]:80, fe80:0:0:0::/64"
    })
    void everySpellingOfAClientHasOneKey(String address, String key) {
        assertThat(ClientAddresses.keyOf(address)).isEqualTo(key);
        assertThat(ClientAddresses.keyOf(key)).isEqualTo(key);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "unknown", "localhost", "cafe", "dead.beef", "_hidden", "256.0.0.1", "1:2:3", "[abc]"})
    void otherTextIsNoAddressAndStaysAsItIs(String text) {
        assertThat(ClientAddresses.parse(text)).isNull();
        assertThat(ClientAddresses.keyOf(text)).isEqualTo(text);
    }
}
