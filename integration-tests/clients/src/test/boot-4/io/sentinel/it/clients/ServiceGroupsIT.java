package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.rule.FlowRule;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.ImportHttpServices;

/** What only Spring 7 has. */
@Timeout(120)
class ServiceGroupsIT extends OnTheCaller {

    interface Catalogue {

        @GetExchange("/items/{id}")
        String item(@PathVariable("id") int id);
    }

    @EnableAutoConfiguration
    @ImportHttpServices(group = "catalogue", types = Catalogue.class)
    static class Importing {

        @Bean
        RestClientHttpServiceGroupConfigurer catalogueClient() {
            return groups -> groups.forEachClient((group, builder) ->
                    builder.baseUrl(Server.URL).requestFactory(new SimpleClientHttpRequestFactory()));
        }
    }

    @Test
    void anImportedInterfaceIsGuarded() {
        try (ConfigurableApplicationContext context = Caller.application(Importing.class)
                .properties("spring.http.serviceclient.catalogue.base-url=" + Server.URL)
                .run()) {
            context.getBean(Sentinel.class).rules().load(FlowRule.rate(HOST + "/items/{id}", 1, Duration.ofHours(1)));
            Catalogue catalogue = context.getBean(Catalogue.class);

            assertThat(catalogue.item(1)).isEqualTo("1");
            assertThatThrownBy(() -> catalogue.item(2)).isInstanceOf(FlowException.class);
        }
    }

    @Test
    void aClientThatBuffersKeepsItsTemplate() {
        RestClientIT.get(
                Caller.restClientBuilder().bufferContent((uri, method) -> true).build(), Server.URL + "/items/{id}", 1);

        assertOneCallTo(HOST, HOST + "/items/{id}");
    }
}
