package io.sentinel.spring.annotation;

import java.lang.reflect.Method;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * Puts Spring 7's {@code @Retryable} inside the guard, where spring-retry's order puts its own. Spring adds that advice
 * in front of all others, whatever their order, so a fallback would pre-empt the retries and a refusal would be retried.
 * Methods that are not guarded keep it in front. This has no order itself, and so runs after Spring's post-processor.
 */
final class RetryOrder implements BeanPostProcessor {

    private static final String INTERCEPTOR = "org.springframework.resilience.retry.AbstractRetryInterceptor";

    private final ClassLoader loader = RetryOrder.class.getClassLoader();
    private final @Nullable Class<?> interceptor =
            ClassUtils.isPresent(INTERCEPTOR, loader) ? ClassUtils.resolveClassName(INTERCEPTOR, loader) : null;

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (interceptor != null && bean instanceof Advised proxy && !proxy.isFrozen()) {
            Advisor[] advisors = proxy.getAdvisors();
            int guard = IntStream.range(0, advisors.length)
                    .filter(i -> advisors[i] instanceof ResourceAdvisor)
                    .findFirst()
                    .orElse(0);
            for (int i = guard - 1; i >= 0; i--) {
                if (advisors[i] instanceof PointcutAdvisor retry && interceptor.isInstance(retry.getAdvice())) {
                    proxy.addAdvisor(guard + 1, restrict(retry, true));
                    proxy.replaceAdvisor(retry, restrict(retry, false));
                }
            }
        }
        return bean;
    }

    private static Advisor restrict(PointcutAdvisor retry, boolean guarded) {
        StaticMethodMatcher methods = new StaticMethodMatcher() {
            @Override
            public boolean matches(Method method, Class<?> targetClass) {
                return ResourceMethod.isAnnotated(method, targetClass) == guarded;
            }
        };
        return new DefaultPointcutAdvisor(
                new ComposablePointcut(retry.getPointcut()).intersection(methods), retry.getAdvice());
    }
}
