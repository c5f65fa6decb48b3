package io.sentinel.spring.annotation;

import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;

/** Registers the advisor with the proxy creator that transactions and caching share, so a bean gets one proxy. */
final class ResourceRegistrar implements ImportBeanDefinitionRegistrar {

    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        register(ResourceAdvisor.class, registry);
        register(ResourceChecker.class, registry);
        register(RetryOrder.class, registry);
        register(ResourceHints.class, registry);
    }

    private static void register(Class<?> type, BeanDefinitionRegistry registry) {
        if (!registry.containsBeanDefinition(type.getName())) {
            RootBeanDefinition definition = new RootBeanDefinition(type);
            definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            registry.registerBeanDefinition(type.getName(), definition);
        }
    }
}
