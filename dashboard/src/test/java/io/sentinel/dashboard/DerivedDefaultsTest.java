package io.sentinel.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.util.unit.DataSize;

class DerivedDefaultsTest {

    private static MockEnvironment derived(String password, String token, String address) {
        MockEnvironment environment = new MockEnvironment()
                .withProperty("sentinel.dashboard.auth.password", password)
                .withProperty("sentinel.dashboard.token", token);
        if (address != null) {
            environment.setProperty("server.address", address);
        }
        new DerivedDefaults(Supplier::get).postProcessEnvironment(environment, new SpringApplication());
        return environment;
    }

    @ParameterizedTest
    @CsvSource({"sentinel, ''", "sentinel, token", "'sentinel ', token", "mine, ''", "mine, ' '"})
    void withoutBothAPasswordAndATokenItListensOnLoopbackOnly(String password, String token) {
        assertThat(derived(password, token, null).getProperty("server.address")).isEqualTo("127.0.0.1");
        assertThat(derived(password, token, "").getProperty("server.address")).isEqualTo("127.0.0.1");
        assertThatThrownBy(() -> derived(password, token, "0.0.0.0"))
                .hasMessageContainingAll(
                        "loopback only", "sentinel.dashboard.auth.password", "sentinel.dashboard.token");
    }

    @Test
    void withBothItListensWhereItIsTold() {
        assertThat(derived("mine", "token", null).getProperty("server.address")).isNull();
        assertThat(derived("mine", "token", "0.0.0.0").getProperty("server.address"))
                .isEqualTo("0.0.0.0");
    }

    @ParameterizedTest
    @CsvSource({"128MB, 128MB, 16384", "128MB, 1GB, 131072", "128MB, 16GB, 131072", "1MB, 1GB, 1024"})
    void theDatabaseCachesAtMostAnEighthOfTheHeap(String limit, String heap, long kilobytes) {
        assertThat(DerivedDefaults.cacheKilobytes(
                        DataSize.parse(limit), DataSize.parse(heap).toBytes()))
                .isEqualTo(kilobytes);
    }

    @Test
    void theLimitOfTheCacheReachesTheDatabase() {
        MockEnvironment environment =
                new MockEnvironment().withProperty("sentinel.dashboard.limits.database-cache", "2MB");
        new DerivedDefaults(Supplier::get).postProcessEnvironment(environment, new SpringApplication());
        assertThat(environment.getProperty("spring.datasource.url")).endsWith(";CACHE_SIZE=2048");
    }

    @Test
    void anEmptyListOfNetworksIsNotTheDefaultOne() {
        MockEnvironment environment = new MockEnvironment().withProperty("sentinel.dashboard.alibaba-networks", "");
        assertThat(Binder.get(environment)
                        .bindOrCreate("sentinel.dashboard", DashboardProperties.class)
                        .acceptedAlibabaNetworks())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"sentinel, '', true", "sentinel, token, false", "mine, '', false", "mine, token, false"})
    void loopbackVouchesForAlibabasClientOnlyWhileThereIsNoSecret(String password, String token, boolean accepted) {
        assertThat(Binder.get(derived(password, token, null))
                        .bindOrCreate("sentinel.dashboard", DashboardProperties.class)
                        .acceptedAlibabaNetworks()
                        .contains("127.0.0.0/8"))
                .isEqualTo(accepted);
    }

    @Test
    void anEmptyPasswordIsRefused() {
        assertThatThrownBy(() -> derived("", "token", null)).rootCause().hasMessageContaining("password is empty");
    }
}
