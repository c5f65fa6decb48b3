package io.sentinel.autoconfigure.rules;

import io.sentinel.Sentinel;
import io.sentinel.datasource.LastGoodCopies;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Says where the last good rules are kept, and makes the rules in properties follow a refresh of Spring Cloud. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(LastGoodProperties.class)
@ImportRuntimeHints(RulesConfiguration.Hints.class)
public class RulesConfiguration {

    @Bean
    @ConditionalOnMissingBean
    LastGoodCopies sentinelLastGoodCopies(Sentinel sentinel, LastGoodProperties properties) {
        return LastGoodCopies.of(sentinel.appName(), properties.enabled(), properties.dir());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.cloud.context.environment.EnvironmentChangeEvent")
    static class Refresh {

        @Bean
        RefreshedRules sentinelRefreshedRules(Environment environment) {
            return new RefreshedRules(environment);
        }
    }

    /** The data sources' keys are bound by hand, and their clients are looked for by name. */
    static class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            List<Class<?>> bound = new ArrayList<>(List.of(DataSourceProperties.class));
            Stream.of(DataSourceProperties.class.getRecordComponents()).forEach(kind -> bound.add(kind.getType()));
            BindableRuntimeHintsRegistrar.forTypes(bound).registerHints(hints, classLoader);
            for (StoreKind kind : StoreKind.values()) {
                hints.reflection().registerTypeIfPresent(classLoader, kind.clientClass);
            }
        }
    }
}
