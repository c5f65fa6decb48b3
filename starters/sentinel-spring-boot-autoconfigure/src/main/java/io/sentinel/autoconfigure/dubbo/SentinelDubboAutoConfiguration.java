package io.sentinel.autoconfigure.dubbo;

import io.sentinel.autoconfigure.SentinelAutoConfiguration;
import io.sentinel.dubbo.DubboAppContextFilter;
import io.sentinel.dubbo.DubboResources;
import io.sentinel.dubbo.SentinelDubboConsumerFilter;
import io.sentinel.dubbo.SentinelDubboProviderFilter;
import io.sentinel.dubbo.SentinelDubboRefusalFilter;
import io.sentinel.spring.observe.KnownResources;
import java.util.List;
import org.apache.dubbo.rpc.model.ModuleModel;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;

/** Dubbo activates the filters by itself, so this also applies when Sentinel is off: it then turns them off. */
@AutoConfiguration(after = SentinelAutoConfiguration.class)
@ConditionalOnClass(ModuleModel.class)
@ImportRuntimeHints(SentinelDubboAutoConfiguration.Hints.class)
public class SentinelDubboAutoConfiguration {

    @Bean
    static DubboWiring sentinelDubboWiring() {
        return new DubboWiring();
    }

    @Bean
    @ConditionalOnProperty(name = "spring.cloud.sentinel.enabled", matchIfMissing = true)
    KnownResources sentinelDubboMethods(ObjectProvider<ModuleModel> modules) {
        List<DubboResources> resources =
                modules.stream().map(DubboResources::new).toList();
        return () -> resources.stream().flatMap(each -> each.names().stream()).toList();
    }

    static final class Hints implements RuntimeHintsRegistrar {

        private static final String TRIPLE = "org.apache.dubbo.rpc.protocol.tri.";

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.resources()
                    .registerPattern("META-INF/dubbo/org.apache.dubbo.rpc.Filter")
                    .registerPattern("META-INF/dubbo/org.apache.dubbo.rpc.cluster.filter.ClusterFilter");
            for (Class<?> filter : List.of(
                    SentinelDubboProviderFilter.class,
                    SentinelDubboRefusalFilter.class,
                    SentinelDubboConsumerFilter.class,
                    DubboAppContextFilter.class)) {
                hints.reflection().registerType(filter, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS);
            }
            hints.reflection()
                    .registerType(
                            TypeReference.of("org.apache.dubbo.remoting.http12.netty4.h2.NettyH2StreamChannel"),
                            type -> type.withField("http2StreamChannel"))
                    .registerType(
                            TypeReference.of(TRIPLE + "observer.ClientCallToObserverAdapter"),
                            MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS)
                    .registerTypeIfPresent(
                            loader, TRIPLE + "observer.ServerCallToObserverAdapter", type -> type.withField("call"))
                    .registerTypeIfPresent(loader, TRIPLE + "call.AbstractServerCall", type -> type.withField("stream"))
                    .registerTypeIfPresent(
                            loader, TRIPLE + "stream.TripleServerStream", type -> type.withField("http2StreamChannel"))
                    .registerTypeIfPresent(loader, "org.apache.dubbo.common.stream.ClientResponseObserver")
                    .registerTypeIfPresent(loader, "org.apache.dubbo.remoting.http12.ServerHttpChannelObserver");
        }
    }
}
