package example;

import static com.alibaba.csp.sentinel.ResourceTypeConstants.*;
import static com.alibaba.csp.sentinel.adapter.gateway.common.SentinelGatewayConstants.*;
import static com.alibaba.csp.sentinel.slots.block.ClusterRuleConstant.FLOW_THRESHOLD_AVG_LOCAL;
import static com.alibaba.csp.sentinel.slots.block.ClusterRuleConstant.FLOW_THRESHOLD_GLOBAL;
import static com.alibaba.csp.sentinel.slots.block.RuleConstant.*;

import com.alibaba.cloud.circuitbreaker.sentinel.*;
import com.alibaba.cloud.sentinel.annotation.SentinelRestTemplate;
import com.alibaba.cloud.sentinel.rest.SentinelClientHttpResponse;
import com.alibaba.csp.sentinel.*;
import com.alibaba.csp.sentinel.adapter.dubbo3.config.DubboAdapterGlobalConfig;
import com.alibaba.csp.sentinel.adapter.dubbo3.fallback.DubboFallback;
import com.alibaba.csp.sentinel.adapter.dubbo3.origin.DubboOriginParser;
import com.alibaba.csp.sentinel.adapter.gateway.common.api.*;
import com.alibaba.csp.sentinel.adapter.gateway.common.rule.*;
import com.alibaba.csp.sentinel.adapter.gateway.sc.callback.GatewayCallbackManager;
import com.alibaba.csp.sentinel.adapter.grpc.*;
import com.alibaba.csp.sentinel.adapter.reactor.*;
import com.alibaba.csp.sentinel.adapter.spring.webflux.callback.*;
import com.alibaba.csp.sentinel.adapter.spring.webmvc_v6x.callback.*;
import com.alibaba.csp.sentinel.adapter.web.common.UrlCleaner;
import com.alibaba.csp.sentinel.annotation.SentinelResource;
import com.alibaba.csp.sentinel.annotation.aspectj.SentinelResourceAspect;
import com.alibaba.csp.sentinel.context.*;
import com.alibaba.csp.sentinel.datasource.*;
import com.alibaba.csp.sentinel.datasource.nacos.NacosDataSource;
import com.alibaba.csp.sentinel.init.*;
import com.alibaba.csp.sentinel.property.*;
import com.alibaba.csp.sentinel.slots.block.*;
import com.alibaba.csp.sentinel.slots.block.authority.*;
import com.alibaba.csp.sentinel.slots.block.degrade.*;
import com.alibaba.csp.sentinel.slots.block.degrade.circuitbreaker.*;
import com.alibaba.csp.sentinel.slots.block.degrade.circuitbreaker.CircuitBreaker.State;
import com.alibaba.csp.sentinel.slots.block.flow.*;
import com.alibaba.csp.sentinel.slots.block.flow.param.*;
import com.alibaba.csp.sentinel.slots.system.*;
import com.alibaba.csp.sentinel.transport.util.WritableDataSourceRegistry;
import com.alibaba.csp.sentinel.util.function.BiConsumer;
import com.alibaba.csp.sentinel.util.function.Predicate;
import jakarta.servlet.http.*;
import java.io.*;
import java.lang.reflect.Method;
import java.util.*;
import org.springframework.cloud.client.circuitbreaker.Customizer;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Uses the whole API that applications have, such as {@link com.alibaba.csp.sentinel.SphU#entry(String)}. Never run. */
class EveryMember {

    int[] constants = {
        COMMON, COMMON_WEB, COMMON_RPC, COMMON_API_GATEWAY, COMMON_DB_SQL,
        FLOW_GRADE_THREAD, FLOW_GRADE_QPS, DEGRADE_GRADE_RT, DEGRADE_GRADE_EXCEPTION_RATIO, DEGRADE_GRADE_EXCEPTION_COUNT,
        AUTHORITY_WHITE, AUTHORITY_BLACK, STRATEGY_DIRECT, STRATEGY_RELATE, STRATEGY_CHAIN, CONTROL_BEHAVIOR_DEFAULT,
        CONTROL_BEHAVIOR_WARM_UP, CONTROL_BEHAVIOR_RATE_LIMITER, CONTROL_BEHAVIOR_WARM_UP_RATE_LIMITER,
        FLOW_THRESHOLD_AVG_LOCAL, FLOW_THRESHOLD_GLOBAL, RESOURCE_MODE_ROUTE_ID, RESOURCE_MODE_CUSTOM_API_NAME,
        PARAM_PARSE_STRATEGY_CLIENT_IP, PARAM_PARSE_STRATEGY_HOST, PARAM_PARSE_STRATEGY_HEADER,
        PARAM_PARSE_STRATEGY_URL_PARAM, PARAM_PARSE_STRATEGY_COOKIE, URL_MATCH_STRATEGY_EXACT, URL_MATCH_STRATEGY_PREFIX,
        URL_MATCH_STRATEGY_REGEX, PARAM_MATCH_STRATEGY_EXACT, PARAM_MATCH_STRATEGY_PREFIX, PARAM_MATCH_STRATEGY_REGEX,
        PARAM_MATCH_STRATEGY_CONTAINS
    };
    String[] origins = {LIMIT_APP_DEFAULT, RuleConstant.LIMIT_APP_OTHER};
    Class<?>[] types = {ErrorEntryFreeException.class, ContextNameDefineException.class};

    void entries(Method m, Object[] args) throws BlockException {
        Entry[] entries = {
            SphU.entry("a"), SphU.entry("a", 2), SphU.entry("a", EntryType.IN), SphU.entry("a", EntryType.OUT, 2),
            SphU.entry("a", EntryType.IN, 2, "x", 1), SphU.entry(m), SphU.entry(m, 2), SphU.entry(m, EntryType.IN),
            SphU.entry(m, EntryType.IN, 2), SphU.entry(m, EntryType.IN, 2, "x"), SphU.entry("a", COMMON, EntryType.IN),
            SphU.entry("a", COMMON, EntryType.IN, args), SphU.entryWithPriority("a"),
            SphU.entryWithPriority("a", EntryType.valueOf("IN"))
        };
        AsyncEntry[] later = {
            SphU.asyncEntry("a"), SphU.asyncEntry("a", EntryType.IN), SphU.asyncEntry("a", EntryType.IN, 2, "x"),
            SphU.asyncEntry("a", COMMON, EntryType.IN), SphU.asyncEntry("a", COMMON, EntryType.IN, args),
            SphU.asyncEntry("a", COMMON, EntryType.IN, 2, args)
        };
        boolean[] admitted = {
            SphO.entry("a"), SphO.entry("a", 2), SphO.entry("a", EntryType.IN), SphO.entry("a", EntryType.IN, 2),
            SphO.entry("a", EntryType.IN, 2, "x"), SphO.entry(m), SphO.entry(m, 2), SphO.entry(m, EntryType.IN),
            SphO.entry(m, EntryType.IN, 2), SphO.entry(m, EntryType.IN, 2, "x")
        };
        SphO.exit();
        SphO.exit(2);
        SphO.exit(2, "x");
        ContextUtil.runOnContext(later[0].getAsyncContext(), later[0]::exit);
        later[1].exit(2, "x");
        later[1].whenTerminate((context, ended) -> ended.getError());
    }

    void entry() {
        try (Entry entry = SphU.entry("a")) {
            entry.setError(entry.getError());
            BlockException refusal = entry.getBlockError();
            long created = entry.getCreateTimestamp();
            String name = entry.getResourceWrapper().getName();
            entry.whenTerminate(new BiConsumer<Context, Entry>() {
                @Override
                public void accept(Context context, Entry ended) {}
            });
            entry.exit();
            entry.exit(2);
            entry.exit(2, "x");
            entry.close();
        } catch (FlowException | DegradeException | AuthorityException e) {
            AbstractRule rule = e.getRule();
            String caller = e.getRuleLimitApp() + rule.getResource() + rule.getLimitApp();
        } catch (SystemBlockException e) {
            String limit = e.getResourceName() + e.getLimitType();
        } catch (ParamFlowException e) {
            String value = e.getResourceName() + e.getLimitParam() + e.getMessage() + e.getRule().getCount();
        } catch (BlockException e) {
            throw BlockException.isBlockException(e) ? e.toRuntimeException() : new SentinelRpcException(e);
        } catch (RuntimeException e) {
            Tracer.trace(e);
        }
    }

    void contexts(Throwable failure, Predicate<Throwable> traced) {
        ContextUtil.enter("a");
        Context context = ContextUtil.enter("a", "b");
        String who = ContextUtil.getContext().getName() + context.getOrigin();
        Tracer.traceEntry(failure, context.getCurEntry());
        Tracer.traceContext(failure, context);
        Tracer.setExceptionsToTrace(IOException.class, IllegalStateException.class);
        Tracer.setExceptionsToIgnore(IOException.class);
        Tracer.setExceptionPredicate(traced);
        ContextUtil.exit();
    }

    void flow(SentinelProperty<List<FlowRule>> source) {
        FlowRule rule = new FlowRule("a").setGrade(1).setCount(2).setStrategy(0).setRefResource("b")
                .setControlBehavior(0).setWarmUpPeriodSec(1).setMaxQueueingTimeMs(1).setClusterMode(true)
                .setClusterConfig(new ClusterFlowConfig().setFlowId(1L).setThresholdType(1)
                        .setFallbackToLocalWhenFail(true).setStrategy(0).setSampleCount(1).setWindowIntervalMs(1));
        Rule other = new FlowRule().setId(1L).setResource("a").setLimitApp("b").setRegex(true).as(FlowRule.class);
        FlowRuleManager.loadRules(List.of(rule));
        List<FlowRule> loaded = FlowRuleManager.getRules();
        FlowRuleManager.register2Property(source);
        boolean has = FlowRuleManager.hasConfig(rule.toString()) && rule.equals(other);
    }

    void breakers(SentinelProperty<List<DegradeRule>> source) {
        DegradeRule rule = new DegradeRule("a").setGrade(0).setCount(1).setTimeWindow(1).setMinRequestAmount(1)
                .setSlowRatioThreshold(1).setStatIntervalMs(1);
        DegradeRuleManager.loadRules(List.of(rule, new DegradeRule()));
        DegradeRuleManager.register2Property(source);
        Set<DegradeRule> own = DegradeRuleManager.getRulesOfResource("a");
        if (DegradeRuleManager.hasConfig("a")) DegradeRuleManager.setRulesForResource("a", own);
        DefaultCircuitBreakerRuleManager.loadRules(DegradeRuleManager.getRules());
        DefaultCircuitBreakerRuleManager.register2Property(source);
        DefaultCircuitBreakerRuleManager.addExcludedResource("a");
        DefaultCircuitBreakerRuleManager.removeExcludedResource("a");
        DefaultCircuitBreakerRuleManager.clearExcludedResource();
        EventObserverRegistry.getInstance().addStateChangeObserver("a", new CircuitBreakerStateChangeObserver() {
            @Override
            public void onStateChange(State from, CircuitBreaker.State to, DegradeRule rule, Double measure) {
                switch (to) {
                    case OPEN, HALF_OPEN -> System.out.println(from == State.CLOSED);
                    default -> {}
                }
            }
        });
        boolean removed = EventObserverRegistry.getInstance().removeStateChangeObserver("a");
    }

    void system(SentinelProperty<List<SystemRule>> source) {
        SystemRule rule = new SystemRule();
        rule.setQps(1);
        rule.setMaxThread(1);
        rule.setAvgRt(1);
        rule.setHighestSystemLoad(SystemRuleManager.getCurrentSystemAvgLoad());
        rule.setHighestCpuUsage(SystemRuleManager.getCurrentCpuUsage());
        SystemRuleManager.loadRules(SystemRuleManager.getRules());
        SystemRuleManager.register2Property(source);
    }

    void authority(SentinelProperty<List<AuthorityRule>> source) {
        new AuthorityRule().setStrategy(AUTHORITY_BLACK).setLimitApp("a");
        AuthorityRuleManager.loadRules(AuthorityRuleManager.getRules());
        AuthorityRuleManager.register2Property(source);
        boolean has = AuthorityRuleManager.hasConfig("a");
    }

    void parameters(SentinelProperty<List<ParamFlowRule>> source) {
        ParamFlowRule rule = new ParamFlowRule("a").setParamIdx(0).setGrade(1).setCount(1).setDurationInSec(1)
                .setBurstCount(1).setControlBehavior(0).setMaxQueueingTimeMs(1).setClusterMode(true)
                .setClusterConfig(new ParamFlowClusterConfig().setFlowId(1L).setThresholdType(1))
                .setParamFlowItemList(List.of(
                        ParamFlowItem.newItem("x", 2),
                        new ParamFlowItem().setObject("1").setClassType("int").setCount(2)));
        ParamFlowRuleManager.loadRules(List.of(rule, new ParamFlowRule()));
        ParamFlowRuleManager.register2Property(source);
        List<ParamFlowRule> rules = ParamFlowRuleManager.hasRules("a")
                ? ParamFlowRuleManager.getRulesOfResource("a")
                : ParamFlowRuleManager.getRules();
        ParamFlowArgument argument = () -> "key";
        Object key = argument.paramFlowKey();
    }

    void gateway(SentinelProperty<Set<GatewayFlowRule>> rules, SentinelProperty<Set<ApiDefinition>> groups) {
        GatewayFlowRule rule = new GatewayFlowRule("a").setResourceMode(0).setGrade(1).setCount(1).setIntervalSec(1)
                .setControlBehavior(0).setBurst(1).setMaxQueueingTimeoutMs(1)
                .setParamItem(new GatewayParamFlowItem().setParseStrategy(2).setFieldName("a").setPattern("b")
                        .setMatchStrategy(0));
        GatewayRuleManager.loadRules(Set.of(rule, new GatewayFlowRule().setResource("b")));
        Set<GatewayFlowRule> loaded = GatewayRuleManager.getRules();
        GatewayRuleManager.register2Property(rules);
        ApiDefinition group = new ApiDefinition("a").setPredicateItems(new HashSet<ApiPredicateItem>() {{
            add(new ApiPathPredicateItem().setPattern("/a/**").setMatchStrategy(URL_MATCH_STRATEGY_PREFIX));
        }});
        GatewayApiDefinitionManager.loadApiDefinitions(Set.of(group, new ApiDefinition().setApiName("b")));
        Set<ApiDefinition> definitions = GatewayApiDefinitionManager.getApiDefinitions();
        GatewayApiDefinitionManager.register2Property(groups);
    }

    void sources(Converter<String, List<FlowRule>> parser, File file) throws Exception {
        List<ReadableDataSource<String, List<FlowRule>>> sources = List.of(
                new FileRefreshableDataSource<>(file, parser),
                new FileRefreshableDataSource<>("a", parser),
                new NacosDataSource<>("address", "group", "id", parser),
                new NacosDataSource<>(new Properties(), "group", "id", parser),
                new AbstractDataSource<>(parser) {
                    @Override
                    public String readSource() {
                        return "[]";
                    }

                    @Override
                    public void close() {}
                },
                new Polled(parser));
        ReadableDataSource<String, List<FlowRule>> source = sources.get(0);
        PropertyListener<List<FlowRule>> listener = new PropertyListener<>() {
            @Override
            public void configUpdate(List<FlowRule> rules) {}

            @Override
            public void configLoad(List<FlowRule> rules) {}
        };
        source.getProperty().addListener(listener);
        source.getProperty().removeListener(listener);
        boolean changed = new DynamicSentinelProperty<>(source.loadConfig()).updateValue(parser.convert(source.readSource()));
        source.close();

        WritableDataSource<List<FlowRule>> sink = new FileWritableDataSource<>(file, Object::toString);
        sink.write(List.of());
        sink.close();
        WritableDataSourceRegistry.registerFlowDataSource(sink);
        WritableDataSourceRegistry.registerDegradeDataSource(new FileWritableDataSource<>("a", Object::toString));
        WritableDataSourceRegistry.registerSystemDataSource(new FileWritableDataSource<>("a", Object::toString));
        WritableDataSourceRegistry.registerAuthorityDataSource(new FileWritableDataSource<>("a", Object::toString));
    }

    static class Polled extends AutoRefreshDataSource<String, List<FlowRule>> {
        Polled(Converter<String, List<FlowRule>> parser) {
            super(parser, 1000);
        }

        @Override
        public String readSource() {
            return "[]";
        }

        @Override
        protected boolean isModified() {
            return parser != null && property != null;
        }
    }

    @InitOrder(1)
    static class Start implements InitFunc {
        @Override
        public void init() throws Exception {}
    }

    @SentinelResource(value = "a", entryType = EntryType.IN, resourceType = COMMON_WEB, blockHandler = "b",
            blockHandlerClass = Start.class, fallback = "c", defaultFallback = "d", fallbackClass = {Start.class},
            exceptionsToTrace = IOException.class, exceptionsToIgnore = {EOFException.class})
    SentinelResourceAspect annotated() {
        return new SentinelResourceAspect();
    }

    @SentinelRestTemplate(blockHandler = "a", blockHandlerClass = Start.class, fallback = "b",
            fallbackClass = Start.class, urlCleaner = "c", urlCleanerClass = Start.class)
    ClientHttpResponse template() {
        return new SentinelClientHttpResponse("[]");
    }

    static class Mvc implements BlockExceptionHandler, RequestOriginParser, UrlCleaner {
        @Override
        public void handle(HttpServletRequest request, HttpServletResponse response, String resource, BlockException e)
                throws Exception {}

        @Override
        public String parseOrigin(HttpServletRequest request) {
            return "";
        }

        @Override
        public String clean(String url) {
            return url;
        }
    }

    com.alibaba.csp.sentinel.adapter.spring.webmvc.callback.UrlCleaner olderCleaner = url -> url;
    com.alibaba.csp.sentinel.adapter.spring.webmvc.callback.RequestOriginParser olderParser = request -> "";

    void reactive(com.alibaba.csp.sentinel.adapter.gateway.sc.callback.BlockRequestHandler forGateway) {
        WebFluxCallbackManager.setBlockHandler(new BlockRequestHandler() {
            @Override
            public Mono<ServerResponse> handleRequest(ServerWebExchange exchange, Throwable refusal) {
                return forGateway.handleRequest(exchange, refusal);
            }
        });
        WebFluxCallbackManager.setRequestOriginParser(exchange -> exchange.getLogPrefix());
        WebFluxCallbackManager.setUrlCleaner((exchange, url) -> url.strip());
        GatewayCallbackManager.setBlockHandler(forGateway);
        forGateway.equals(GatewayCallbackManager.getBlockHandler());
        GatewayCallbackManager.setRequestOriginParser(exchange -> exchange.getLogPrefix());
        Mono<Integer> guarded = Mono.just(1)
                .transform(new SentinelReactorTransformer<>("a"))
                .transform(new SentinelReactorTransformer<>(new EntryConfig("a", EntryType.IN, new ContextConfig("b", "c"))));
    }

    void rpc() {
        DubboFallback fallback = (invoker, invocation, refusal) -> invoker.invoke(invocation);
        DubboOriginParser parser = (invoker, invocation) -> invocation.getMethodName();
        DubboAdapterGlobalConfig.setProviderFallback(fallback::handle);
        DubboAdapterGlobalConfig.setConsumerFallback(fallback);
        DubboAdapterGlobalConfig.setOriginParser(parser::parse);
        io.grpc.ServerInterceptor server = new SentinelGrpcServerInterceptor();
        io.grpc.ClientInterceptor client = new SentinelGrpcClientInterceptor();
    }

    Customizer<SentinelCircuitBreakerFactory> blocking = factory -> {
        factory.configureDefault(id -> new SentinelConfigBuilder(id).entryType(EntryType.OUT).rules(List.of()).build());
        String result = factory.create("a").run(() -> "a", failure -> "b");
    };

    Customizer<ReactiveSentinelCircuitBreakerFactory> nonBlocking = factory -> {
        factory.configure(builder -> builder.resourceName("a"), "a");
        SentinelConfigBuilder.SentinelCircuitBreakerConfiguration configuration = new SentinelConfigBuilder("a").build();
        Mono<String> result = factory.create("a").run(Mono.just("a"));
    };
}
