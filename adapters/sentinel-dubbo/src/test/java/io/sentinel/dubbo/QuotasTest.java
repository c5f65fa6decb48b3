package io.sentinel.dubbo;

import static io.sentinel.it.dubbo.Node.FIND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.inventory.Inventory;
import io.sentinel.block.QuotaException;
import io.sentinel.metric.QuotaUsage;
import io.sentinel.rule.QuotaRule;
import java.time.Duration;
import java.util.List;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.RpcContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a quota can count a provider's calls by. */
class QuotasTest {

    @BeforeEach
    void startAfresh() {
        Shop.startAfresh();
    }

    private static String findAsAcme(Inventory inventory) {
        RpcContext.getClientAttachment().setAttachment("X-Tenant", "acme");
        return inventory.find("a");
    }

    @ParameterizedTest
    @CsvSource({
        "dubbo, header:X-Tenant, acme",
        "tri, header:X-Tenant, acme",
        "dubbo, client-ip, 127.0.0.1",
        "tri, client-ip, 127.0.0.1",
        "dubbo, argument:0, a",
        "dubbo, bean:methods, find"
    })
    void countsEachCallerAndRefusesTyped(String protocol, String per, String key) {
        Inventory inventory = Shop.inventory(protocol);
        Shop.PROVIDER
                .engine()
                .extensions()
                .addQuotaResolver(
                        "methods",
                        call -> call.request().unwrap(Invocation.class).getMethodName());
        Shop.PROVIDER.load(
                QuotaRule.of("api", "1/day").setResources(List.of(FIND)).setPer(per));

        assertThat(findAsAcme(inventory)).isEqualTo("found a");
        assertThatThrownBy(() -> findAsAcme(inventory)).isInstanceOf(QuotaException.class);
        assertThat(Shop.PROVIDER
                        .engine()
                        .quotas()
                        .account("api", key)
                        .orElseThrow()
                        .usage()
                        .join())
                .containsExactly(new QuotaUsage(Duration.ofDays(1), 1));
    }
}
