package io.sentinel.it.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import feign.FeignException;
import io.sentinel.Sentinel;
import io.sentinel.cloud.feign.DefaultFeignFallback;
import io.sentinel.rule.FlowRule;
import java.util.Arrays;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

@Timeout(120)
class DefaultFallbackIT {

    record Result(String fault) {

        static Result failed(Exception cause) {
            return new Result(cause.getClass().getSimpleName());
        }
    }

    interface Calls {

        @GetMapping("/status/{code}")
        Result result(@PathVariable("code") int code);

        @GetMapping("/status/{code}")
        String text(@PathVariable("code") int code);

        @GetMapping("/status/500")
        void send();

        @GetMapping("/status/500")
        int count();

        @GetMapping("/limited")
        Result limited();
    }

    @FeignClient(name = "users", url = "${server.url}")
    interface Users extends Calls {}

    @FeignClient(name = "audit", url = "${server.url}", configuration = OwnDefault.class)
    interface Audit extends Calls {}

    static class OwnDefault {

        @Bean
        DefaultFeignFallback auditFallback() {
            return (method, args, cause) -> switch (method.getName()) {
                case "count" -> args.length;
                case "limited" -> throw new ArithmeticException("from the fallback");
                default -> method.getName() + Arrays.toString(args);
            };
        }
    }

    @EnableAutoConfiguration
    @EnableFeignClients(clients = {Users.class, Audit.class, Feigns.Stock.class})
    @Import(Feigns.NoStock.class)
    static class Application {

        @Bean
        DefaultFeignFallback feignFallback() {
            return (method, args, cause) -> method.getReturnType() == Result.class ? Result.failed(cause) : null;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneBeanAnswersForEveryClientWithoutAFallbackOfItsOwn(boolean throughBreakers) {
        Class<?> unanswered =
                throughBreakers ? NoFallbackAvailableException.class : FeignException.InternalServerError.class;
        try (ConfigurableApplicationContext context = Caller.application(Application.class)
                .properties("spring.cloud.openfeign.circuitbreaker.enabled=" + throughBreakers)
                .run()) {
            Users users = context.getBean(Users.class);
            assertThat(users.result(500)).isEqualTo(new Result("InternalServerError"));
            assertThat(users.limited()).isEqualTo(new Result("TooManyRequests"));
            assertThat(users.text(200)).isEqualTo("status");
            assertThatThrownBy(() -> users.text(500)).isInstanceOf(unanswered);

            Audit audit = context.getBean(Audit.class);
            assertThat(audit.text(500)).isEqualTo("text[500]");
            assertThat(audit.count()).isZero();
            assertThatThrownBy(audit::limited).isInstanceOf(ArithmeticException.class);
            assertThat(catchThrowable(() -> audit.result(500)))
                    .as("after an answer of another type")
                    .isInstanceOf(unanswered);
            assertThatThrownBy(audit::send).isInstanceOf(unanswered);

            context.getBean(Sentinel.class)
                    .rules()
                    .load(
                            FlowRule.rate(throughBreakers ? "users" : OnTheCaller.HOST + "/status/{code}", 0),
                            FlowRule.rate(throughBreakers ? "stock" : "GET:http://shop/echo/{text}", 0));
            assertThat(users.result(200)).isEqualTo(new Result("FlowException"));
            assertThat(context.getBean(Feigns.Stock.class).echo("tea")).isEqualTo("no stock of tea");
        }
    }
}
