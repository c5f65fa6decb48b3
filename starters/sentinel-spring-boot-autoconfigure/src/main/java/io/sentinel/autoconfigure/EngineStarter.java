package io.sentinel.autoconfigure;

import io.sentinel.Extensions;
import io.sentinel.Rules;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.rules.DataSources;
import io.sentinel.autoconfigure.rules.PropertyRules;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Guard;
import io.sentinel.spi.MetricSink;
import io.sentinel.spi.PermitStore;
import io.sentinel.spi.RuleSource;
import io.sentinel.spi.SentinelListener;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.context.weaving.LoadTimeWeaverAware;
import org.springframework.core.env.Environment;
import org.springframework.instrument.classloading.LoadTimeWeaver;

/**
 * Starts the engine in two steps, under lazy initialisation too.
 *
 * <p>Before any bean of the application, the engine is registered and gets the rules in properties. Being made first,
 * it is also closed last. The first bean to be made sets this off: that is a servlet container, or else a
 * {@link Trigger}. This post-processor must stay unordered: Spring then puts it to work only once all the others exist,
 * so no bean is made too early for them.
 *
 * <p>After all singletons, and so before a web server opens its port, the engine gets what may itself depend on it:
 * extension beans, data sources and init functions.
 */
final class EngineStarter implements InstantiationAwareBeanPostProcessor, SmartInitializingSingleton {

    /**
     * A bean that Spring makes ahead of the ordinary ones, as it does all of this type. Without it, the first bean could
     * be one that the engine needs, and that would be a cycle. Spring's own hook for this purpose,
     * {@code BeanFactoryInitializer}, is missing before Spring Boot 3.4.
     */
    static final class Trigger implements LoadTimeWeaverAware {

        @Override
        public void setLoadTimeWeaver(LoadTimeWeaver unused) {}
    }

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final AtomicBoolean registered = new AtomicBoolean();

    EngineStarter(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> beanClass, String beanName) {
        register();
        return null;
    }

    private void register() {
        if (registered.compareAndSet(false, true)) {
            // Faulty rules must not get as far as taking the static API from an engine that is in use.
            List<Rule> rules = PropertyRules.read(environment);
            beans.getBean(Sentinel.class).register().rules().load(PropertyRules.OWNER, rules);
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        Sentinel sentinel = beans.getBean(Sentinel.class);
        try (Scope scope = sentinel.openScope()) {
            Extensions extensions = sentinel.extensions();
            own(SentinelListener.class).forEach(extensions::addListener);
            own(Guard.class).forEach(extensions::addGuard);
            own(MetricSink.class).forEach(extensions::addMetricSink);
            beans.getBeanProvider(PermitStore.class).ifAvailable(extensions::setPermitStore);
            attachSources(sentinel.rules());
            sentinel.start();
        }
    }

    private void attachSources(Rules rules) {
        List<String> faults = new ArrayList<>();
        List<RuleSource> sources = new ArrayList<>(new DataSources(environment, beans).create(faults::add));
        sources.addAll(own(RuleSource.class));
        for (RuleSource source : sources) {
            try {
                rules.attach(source);
            } catch (InvalidRulesException e) {
                faults.addAll(e.faults());
            }
        }
        if (!faults.isEmpty()) {
            throw new InvalidRulesException(faults);
        }
        DataSources.awaitFirstReads(sources);
    }

    /** In their {@code @Order}. A parent context's beans are left out, as it has added them itself. */
    private <T> List<T> own(Class<T> type) {
        Collection<T> inherited = beans.getParentBeanFactory() instanceof ListableBeanFactory parent
                ? BeanFactoryUtils.beansOfTypeIncludingAncestors(parent, type).values()
                : List.of();
        return beans.getBeanProvider(type)
                .orderedStream()
                .filter(bean -> !inherited.contains(bean))
                .toList();
    }
}
