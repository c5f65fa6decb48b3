package io.sentinel.it.webmvc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import io.sentinel.Context;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.webmvc.SentinelWebMvcAutoConfiguration;
import io.sentinel.rule.FlowRule;
import io.sentinel.rule.SystemRule;
import io.sentinel.spring.webmvc.BlockExceptionHandler;
import io.sentinel.spring.webmvc.RouteGuard;
import io.sentinel.time.ManualTimeSource;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Configuration;
import org.springframework.mock.web.MockAsyncContext;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The ways to configure MVC and the adapter, through a MockMvc that has no filters unless a test adds ours. */
@ExtendWith(OutputCaptureExtension.class)
class WiringIT {

    private final Sentinel sentinel =
            Sentinel.builder().timeSource(new ManualTimeSource()).build();
    private final WebApplicationContextRunner bare = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SentinelWebMvcAutoConfiguration.class))
            .withBean(Sentinel.class, () -> sentinel)
            .withBean(ManualTimeSource.class)
            .withUserConfiguration(Routes.class, AsyncRoutes.class);
    private final WebApplicationContextRunner runner = bare.withUserConfiguration(Enabled.class);

    @Configuration(proxyBeanMethods = false)
    @EnableWebMvc
    static class Enabled {}

    @Configuration(proxyBeanMethods = false)
    static class Subclassed extends WebMvcConfigurationSupport {}

    @BeforeEach
    void refuseHelloAndInner() {
        sentinel.rules().load(FlowRule.rate("/hello", 0), FlowRule.rate("inner", 0));
    }

    private static MockHttpServletResponse call(WebApplicationContext context, String path) throws Exception {
        return MockMvcBuilders.webAppContextSetup(context)
                .build()
                .perform(get(path))
                .andReturn()
                .getResponse();
    }

    @ParameterizedTest
    @ValueSource(classes = {Enabled.class, Subclassed.class})
    void guardsHoweverMvcIsConfigured(Class<?> mvc) {
        bare.withUserConfiguration(mvc)
                .withPropertyValues("spring.cloud.sentinel.filter.order=5")
                .run(context -> {
                    assertThat(call(context, "/hello").getStatus()).isEqualTo(429);
                    assertThat(call(context, "/deep").getStatus()).isEqualTo(429);
                    assertThat(call(context, "/status/500").getStatus()).isEqualTo(500);
                    assertThatThrownBy(() -> call(context, "/boom")).hasCauseInstanceOf(IllegalStateException.class);

                    assertThat(sentinel.statistics().inbound().lastMinute().failed())
                            .isEqualTo(2);
                    assertThat(sentinel.statistics().inbound().inFlight()).isZero();
                    assertThat(Context.current()).isNull();
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAsyncRequestIsOneEntryInMockMvc(boolean filtered) {
        runner.run(context -> {
            Filter[] filters = filtered
                    ? new Filter[] {
                        context.getBean("sentinelFilter", FilterRegistrationBean.class)
                                .getFilter()
                    }
                    : new Filter[0];
            MockMvc mvc = MockMvcBuilders.webAppContextSetup(context)
                    .addFilters(filters)
                    .build();

            MvcResult started = mvc.perform(get("/async/ready")).andReturn();
            assertThat(sentinel.statistics().inbound().inFlight()).isEqualTo(1);
            assertThat(Context.current()).isNull();
            mvc.perform(asyncDispatch(started));

            assertThat(sentinel.statistics().inbound().inFlight()).isZero();
            assertThat(sentinel.statistics().inbound().lastMinute().passed()).isEqualTo(1);
        });
    }

    @Test
    void aRequestThatTheContainerDropsInSilenceFreesItsSlot() {
        sentinel.rules().load(FlowRule.concurrency("/async/servlet", 1));
        runner.run(context -> {
            MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
            mvc.perform(servletContext -> new MockHttpServletRequest(servletContext, "GET", "/async/servlet") {
                @Override
                public AsyncContext startAsync() {
                    setAsyncStarted(true);
                    setAsyncContext(new MockAsyncContext(this, new MockHttpServletResponse()) {
                        @Override
                        public long getTimeout() {
                            throw new IllegalStateException("recycled");
                        }
                    });
                    return getAsyncContext();
                }
            });
            assertThat(sentinel.statistics().inbound().inFlight()).isEqualTo(1);

            assertThat(call(context, "/async/servlet").getStatus()).isEqualTo(200);
        });
    }

    @ParameterizedTest
    @CsvSource({"-1, 429", "1, 401"})
    void theOrderPlacesTheGuardAmongOtherInterceptors(int order, int status) {
        HandlerInterceptor login = new HandlerInterceptor() {
            @Override
            public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                response.setStatus(401);
                return false;
            }
        };
        runner.withPropertyValues("spring.cloud.sentinel.filter.order=" + order)
                .withBean("login", WebMvcConfigurer.class, () -> new WebMvcConfigurer() {
                    @Override
                    public void addInterceptors(InterceptorRegistry registry) {
                        registry.addInterceptor(login);
                    }
                })
                .run(context -> assertThat(call(context, "/hello").getStatus()).isEqualTo(status));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "enabled=false | 200",
                "filter.enabled=false | 200",
                "filter.url-patterns=/api/** | 200",
                "filter.url-patterns=/api/**, /hel* | 429"
            })
    void switchesDecideWhatIsGuarded(String setting, int status) {
        runner.withPropertyValues("spring.cloud.sentinel." + setting)
                .run(context -> assertThat(call(context, "/hello").getStatus()).isEqualTo(status));
    }

    @ParameterizedTest
    @CsvSource({
        "http.status.flow=200, use 400 to 599",
        "http.status.flwo=429, flwo",
        "filter.url-patterns=api/**, starts with a slash"
    })
    void aFaultySettingStopsStartUp(String setting, String message) {
        runner.withPropertyValues("spring.cloud.sentinel." + setting)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(message));
    }

    @ParameterizedTest
    @CsvSource({
        "block-page, /busy",
        "servlet.block-page, /busy",
        "block-page, busy",
        "block-page, http://localhost/busy?a"
    })
    void redirectsToTheBlockPageButNeverFromIt(String key, String page) {
        sentinel.rules().load(SystemRule.rate(0));
        runner.withPropertyValues("spring.cloud.sentinel." + key + "=" + page).run(context -> {
            assertThat(call(context, "/hello").getRedirectedUrl()).isEqualTo(page);
            assertThat(call(context, "/busy").getStatus()).isEqualTo(429);
        });
    }

    @Test
    void aHandlerBeanBeatsTheBlockPageAndGetsTheRefusedResource() {
        runner.withPropertyValues("spring.cloud.sentinel.block-page=/busy")
                .withBean(
                        BlockExceptionHandler.class,
                        () -> (request, response, resource, e) ->
                                response.getWriter().write(resource + " " + e.getKind()))
                .run(context -> {
                    assertThat(call(context, "/hello").getContentAsString()).isEqualTo("/hello FLOW");
                    assertThat(call(context, "/deep").getContentAsString()).isEqualTo("inner FLOW");
                });
    }

    @Test
    void aHandlerCanThrowToTheApplicationsAdvice() {
        runner.withUserConfiguration(Shop.CatchAll.class)
                .withBean(BlockExceptionHandler.class, () -> (request, response, resource, e) -> {
                    throw new Shop.OutOfStock();
                })
                .run(context -> {
                    assertThat(call(context, "/hello").getContentAsString()).isEqualTo("advice: OutOfStock");
                    assertThat(call(context, "/deep").getContentAsString()).isEqualTo("advice: OutOfStock");
                    assertThat(sentinel.statistics().inbound().lastMinute().failed())
                            .isZero();
                });
    }

    @Test
    void aHandlerThatFailsLeavesTheDefaultRefusal(CapturedOutput log) {
        runner.withBean(BlockExceptionHandler.class, () -> (request, response, resource, e) -> {
                    response.getWriter().write("half an answer");
                    throw new IllegalStateException();
                })
                .run(context -> {
                    MockMvc mvc = MockMvcBuilders.webAppContextSetup(context)
                            .addFilters(context.getBean("sentinelFilter", FilterRegistrationBean.class)
                                    .getFilter())
                            .build();
                    for (String path : List.of("/hello", "/deep")) {
                        MockHttpServletResponse response =
                                mvc.perform(get(path)).andReturn().getResponse();
                        assertThat(response.getStatus()).isEqualTo(429);
                        assertThat(response.getContentAsString()).startsWith("{");
                    }
                    assertThat(log.getAll()).containsOnlyOnce("The BlockExceptionHandler failed");
                });
    }

    @Test
    void standsAsideOutsideAServletApplication() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SentinelWebMvcAutoConfiguration.class))
                .withBean(Sentinel.class, () -> sentinel)
                .run(context -> assertThat(context).doesNotHaveBean(RouteGuard.class));
    }
}
