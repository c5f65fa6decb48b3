package io.sentinel.spring.observe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceSettingsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nacos:8848,other:8848              | nacos:8848,other:8848
            classpath:flow.json                | classpath:flow.json
            redis://user:s3cret@cache:6379/1   | redis://******@cache:6379/1
            user:s3c@r/et@cache                | ******@cache
            http://a:s3cret@x,http://b:s3cret@y | http://******@y
            http://nacos/v1?token=s3cret       | http://nacos/v1?******
            http://user:s3?cret@nacos          | ******
            http://nacos?token=s3@cret         | ******
            cache:6379,password=s3cret         | ******
            """)
    void anAddressLosesItsCredentials(String address, String shown) {
        assertThat(SourceSettings.withoutCredentials(address)).isEqualTo(shown);
    }

    @Test
    void onlyKeysThatAreKnownToBeHarmlessShowTheirValue() {
        Map<String, Object> keys = Map.of(
                "server-addr",
                "admin:s3cret@store",
                "port",
                8500,
                "rule",
                Map.of("type", "flow"),
                "nodes",
                new TreeMap<>(Map.of("0", "a:1", "1", "b:2")),
                "username",
                "admin",
                "properties",
                Map.of("host", "s3cret"),
                "shibboleth",
                "s3cret");

        assertThat(new SourceSettings(Map.of("ds", Map.of("future", keys))).shown())
                .isEqualTo(Map.of(
                        "ds",
                        Map.of(
                                "future",
                                Map.of(
                                        "serverAddr", "******@store",
                                        "port", 8500,
                                        "ruleType", "flow",
                                        "nodes", "a:1,b:2",
                                        "username", "******",
                                        "propertiesHost", "******",
                                        "shibboleth", "******"))));
    }

    @Test
    void aClientsMessageLosesTheSecretsThatItQuotes() {
        SourceSettings settings = new SourceSettings(Map.of("ds", Map.of("redis", Map.of("password", "hunter2"))));

        assertThat(settings.scrub("AUTH hunter2 failed at https://u:other@store/a?accessToken=abc twice"))
                .isEqualTo("AUTH ****** failed at https://******@store/a?****** twice");
    }
}
