package io.sentinel.autoconfigure.kotlin;

import io.sentinel.spring.kotlin.CoroutineReturnValueHandler;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Gives a request's context to Spring MVC's coroutine controllers. On WebFlux they get it through Reactor's context. */
@AutoConfiguration
@ConditionalOnClass(value = RequestMappingHandlerAdapter.class, name = "kotlinx.coroutines.reactor.MonoKt")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnProperty(name = "spring.cloud.sentinel.enabled", matchIfMissing = true)
public class SentinelKotlinAutoConfiguration {

    @Bean
    static BeanPostProcessor sentinelCoroutineControllers() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof RequestMappingHandlerAdapter adapter && adapter.getReturnValueHandlers() != null) {
                    List<HandlerMethodReturnValueHandler> handlers = new ArrayList<>(adapter.getReturnValueHandlers());
                    handlers.add(0, new CoroutineReturnValueHandler(handlers));
                    adapter.setReturnValueHandlers(handlers);
                }
                return bean;
            }
        };
    }
}
