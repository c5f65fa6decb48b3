package io.sentinel.spring.client;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestTemplate;

/**
 * Guards the beans that have {@link SentinelRestTemplate}, and the templates that are given to {@link #addTo}. On
 * autopilot it also guards those that are {@code @LoadBalanced}.
 *
 * <p>A template stays guarded whatever is set on it later. Only handlers need an interceptor, since they are given the
 * request's body. It is put first when the bean is ready, and once more after a load balancer has added itself.
 */
public final class RestTemplateGuard
        implements BeanPostProcessor, SmartInitializingSingleton, BeanRegistrationAotProcessor {

    private static final String BALANCER =
            "org.springframework.cloud.client.loadbalancer.BlockingLoadBalancerInterceptor";

    private final ClientGuard guard;
    private final ConfigurableListableBeanFactory beans;

    public RestTemplateGuard(ClientGuard guard, ConfigurableListableBeanFactory beans) {
        this.guard = guard;
        this.beans = beans;
    }

    /** Guards a template. One that is guarded already stays guarded once. */
    public void addTo(RestTemplate template) {
        install(template, Objects.requireNonNullElse(handlersIn(template), TemplateHandlers.NONE));
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        // Touching a scoped proxy would make its target, whose scope may not be active. The target comes here by
        // itself.
        if (bean instanceof RestTemplate template && !(bean instanceof ScopedObject)) {
            SentinelRestTemplate annotation = annotationOn(beanName);
            TemplateHandlers handlers = annotation == null ? handlersIn(template) : resolve(beanName, annotation);
            if (handlers != null) {
                install(template, handlers);
            }
        }
        return bean;
    }

    /** Also checks the annotations of the beans that are not made until they are needed. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            SentinelRestTemplate annotation = annotationOn(name);
            if (annotation != null) {
                checkType(name);
                resolve(name, annotation);
            }
            if (beans.getSingleton(name) instanceof RestTemplate template
                    && (handlersIn(template) != null || (isBalanced(template) && guard.isOnAutopilot()))) {
                addTo(template);
            }
        }
    }

    /** Whether the template is {@code @LoadBalanced}. Spring Cloud need not be present, so it is known by name. */
    private static boolean isBalanced(RestTemplate template) {
        return !(template instanceof ScopedObject)
                && template.getInterceptors().stream()
                        .flatMap(interceptor -> ClassUtils.getAllInterfacesAsSet(interceptor).stream())
                        .anyMatch(type -> type.getName().equals(BALANCER));
    }

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        SentinelRestTemplate annotation = bean.isInnerBean() ? null : annotationOn(bean.getBeanName());
        if (annotation == null) {
            return null;
        }
        List<Method> methods = resolve(bean.getBeanName(), annotation).methods();
        return (generation, code) -> methods.forEach(
                method -> generation.getRuntimeHints().reflection().registerMethod(method, ExecutableMode.INVOKE));
    }

    @Override
    public boolean isBeanExcludedFromAotProcessing() {
        return false;
    }

    private @Nullable SentinelRestTemplate annotationOn(String beanName) {
        return beans.containsBeanDefinition(beanName)
                ? beans.findAnnotationOnBean(beanName, SentinelRestTemplate.class, false)
                : null;
    }

    private static TemplateHandlers resolve(String beanName, SentinelRestTemplate annotation) {
        return TemplateHandlers.of("Bean '" + beanName + "'", annotation);
    }

    private void checkType(String beanName) {
        Class<?> type = beans.getType(beanName, false);
        if (type != null && !RestTemplate.class.isAssignableFrom(type) && !type.isAssignableFrom(RestTemplate.class)) {
            throw new InvalidSentinelRestTemplateException(
                    List.of("Bean '" + beanName + "' is a " + type.getName() + "; annotate only a RestTemplate"));
        }
    }

    /** Null if the template was never guarded. */
    private static @Nullable TemplateHandlers handlersIn(RestTemplate template) {
        for (ClientHttpRequestInitializer initializer : template.getClientHttpRequestInitializers()) {
            if (initializer instanceof TemplateHook hook) {
                return hook.handlers();
            }
        }
        return null;
    }

    private void install(RestTemplate template, TemplateHandlers handlers) {
        TemplateHook hook = new TemplateHook(guard, template, handlers);
        putFirst(template.getClientHttpRequestInitializers(), hook);
        hook.install();
        if (handlers.answersRefusals()) {
            putFirst(template.getInterceptors(), new GuardInterceptor(guard, handlers));
        }
    }

    /** Leaves a list alone that is right already, since another thread may be sending through it by now. */
    private static <T> void putFirst(List<T> list, T part) {
        if (list.indexOf(part) != 0) {
            list.removeIf(part.getClass()::isInstance);
            list.add(0, part);
        }
    }
}
