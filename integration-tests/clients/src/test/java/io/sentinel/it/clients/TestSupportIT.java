package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;

import io.sentinel.Sentinel;
import io.sentinel.block.FlowException;
import io.sentinel.rule.FlowRule;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Spring Boot's test support works on guarded clients. It is reached by name, as its packages differ between the lines. */
@SuppressWarnings("removal") // Spring 7 means to remove RestTemplate.
class TestSupportIT extends OnTheCaller {

    @EnableAutoConfiguration
    static class Application {}

    private static Class<?> boots(String name) {
        return Stream.of("test.web.client.", "restclient.test.", "resttestclient.")
                .map(part -> "org.springframework.boot." + part + name)
                .filter(each -> ClassUtils.isPresent(each, null))
                .map(each -> ClassUtils.resolveClassName(each, null))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theMockServerOfARestClientIsFoundByItsBuilder() {
        Class<?> type = boots("MockServerRestClientCustomizer");
        try (ConfigurableApplicationContext context = Caller.application(Application.class)
                .initializers((GenericApplicationContext beans) -> beans.registerBean(type))
                .run()) {
            context.getBean(Sentinel.class).rules().load(FlowRule.rate(HOST + "/mocked", 1, Duration.ofHours(1)));
            RestClient.Builder builder = context.getBean(RestClient.Builder.class);
            RestClient client = builder.baseUrl(Server.URL).build();
            MockRestServiceServer server =
                    ReflectionTestUtils.invokeMethod(context.getBean(type), "getServer", builder);
            server.expect(requestTo(Server.URL + "/mocked")).andRespond(withSuccess("from the mock", null));

            assertThat(RestClientIT.get(client, "/mocked")).isEqualTo("from the mock");
            assertThatThrownBy(() -> RestClientIT.get(client, "/mocked")).isInstanceOf(FlowException.class);
        }
    }

    @Test
    void theMockServerOfATemplateKnowsItsRootUri() {
        RestTemplate template = Templates.built(Caller.shared());
        Object customizer = BeanUtils.instantiateClass(boots("MockServerRestTemplateCustomizer"));
        ReflectionTestUtils.invokeMethod(customizer, "customize", template);
        MockRestServiceServer server = ReflectionTestUtils.invokeMethod(customizer, "getServer");
        server.expect(requestTo("/orders/1")).andRespond(withSuccess("from the mock", null));

        assertThat(template.getForObject("/orders/{id}", String.class, 1)).isEqualTo("from the mock");
        assertOneCallTo(HOST, HOST + "/api/orders/{id}");
    }

    @Test
    void aTestRestTemplateKnowsItsRootUri() throws ReflectiveOperationException {
        Object builder = Caller.shared().getBean("restTemplateBuilder");
        builder = ReflectionTestUtils.invokeMethod(builder, "rootUri", Server.URL);
        Object template =
                boots("TestRestTemplate").getConstructor(builder.getClass()).newInstance(builder);

        assertThat(ReflectionTestUtils.<String>invokeMethod(template, "getRootUri"))
                .isEqualTo(Server.URL);
    }
}
