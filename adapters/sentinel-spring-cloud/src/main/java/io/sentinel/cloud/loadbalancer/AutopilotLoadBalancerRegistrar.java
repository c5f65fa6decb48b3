package io.sentinel.cloud.loadbalancer;

import java.util.Arrays;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.cloud.loadbalancer.annotation.LoadBalancerClientConfiguration;
import org.springframework.cloud.loadbalancer.core.ReactorLoadBalancer;

/**
 * Puts an {@link AutopilotLoadBalancer} in front of the balancer of each service. Name it as a default configuration in
 * {@code @LoadBalancerClients}. The service's own balancer stays the bean that it was, and can be found by its name or
 * class. This runs after the service's configuration classes, whose conditions so do not see the new bean.
 */
public final class AutopilotLoadBalancerRegistrar implements BeanFactoryPostProcessor {

    private static final String NAME = "sentinelAutopilotLoadBalancer";

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        String[] local = beans.getBeanNamesForType(ReactorLoadBalancer.class, true, false);
        String[] names = local.length > 0
                ? local
                : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, ReactorLoadBalancer.class, true, false);
        if (names.length == 0 || beans.containsBeanDefinition(NAME)) {
            return;
        }
        String own = Arrays.stream(names)
                .filter(name -> beans.containsBeanDefinition(name)
                        ? beans.getBeanDefinition(name).isPrimary()
                        : isPrimaryInParent(beans, name))
                .findFirst()
                .orElse(names[0]);
        boolean isDefault = false;
        if (beans.containsBeanDefinition(own)) {
            BeanDefinition definition = beans.getBeanDefinition(own);
            definition.setPrimary(false);
            String factory = definition.getFactoryBeanName();
            isDefault = factory != null && beans.getType(factory, false) == LoadBalancerClientConfiguration.class;
        }
        RootBeanDefinition front = new RootBeanDefinition(AutopilotLoadBalancer.class);
        front.setPrimary(true);
        front.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        front.getConstructorArgumentValues().addIndexedArgumentValue(0, new RuntimeBeanReference(own));
        front.getConstructorArgumentValues().addIndexedArgumentValue(1, isDefault);
        ((BeanDefinitionRegistry) beans).registerBeanDefinition(NAME, front);
    }

    private static boolean isPrimaryInParent(ConfigurableListableBeanFactory beans, String name) {
        return beans.getParentBeanFactory() instanceof ConfigurableListableBeanFactory parent
                && parent.containsBeanDefinition(name)
                && parent.getBeanDefinition(name).isPrimary();
    }
}
