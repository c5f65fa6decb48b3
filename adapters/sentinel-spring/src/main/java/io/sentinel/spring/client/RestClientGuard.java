package io.sentinel.spring.client;

import io.micrometer.observation.ObservationRegistry;
import io.sentinel.spi.CallbackFaults;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.observation.ClientRequestObservationContext;
import org.springframework.web.client.RestClient;
import org.springframework.web.util.UriTemplateHandler;

/**
 * Guards the clients that are built from {@link RestClient.Builder} beans, and so their HTTP interfaces too. Where the
 * guard goes depends on the interceptors and request factory that a builder ends up with, so each such bean is
 * replaced by one that adds the guard as the last step of {@code build()}.
 */
public final class RestClientGuard implements BeanPostProcessor {

    static final String CLIENT = "org.springframework.web.client.DefaultRestClient";
    static final String FACTORY_FIELD = "clientRequestFactory";
    static final String REGISTRY_FIELD = "observationRegistry";
    static final String URIS_FIELD = "uriBuilderFactory";

    private final CallbackFaults faults = new CallbackFaults(RestClient.class, "Its calls are not guarded");
    private final ClientGuard guard;

    public RestClientGuard(ClientGuard guard) {
        this.guard = guard;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        return bean instanceof RestClient.Builder builder && isPlain(builder) ? guarding(builder) : bean;
    }

    /** Spring's own builder: not a mock, and not one that adds the guard by itself. */
    private static boolean isPlain(RestClient.Builder builder) {
        return builder.getClass().getName().equals(CLIENT + "Builder");
    }

    /** Adds the guard to a builder that is otherwise complete, and returns it. */
    public RestClient.Builder addTo(RestClient.Builder builder) {
        if (!isPlain(builder)) {
            return builder;
        }
        // Spring has no getters for these. If a later version renames them, that must not stop an application.
        RestClient plain = builder.build();
        if (!(Fields.read(plain, FACTORY_FIELD) instanceof ClientHttpRequestFactory factory
                && Fields.read(plain, REGISTRY_FIELD) instanceof ObservationRegistry registry
                && Fields.read(plain, URIS_FIELD) instanceof UriTemplateHandler uris)) {
            faults.report(new IllegalStateException("This version of Spring is too new; upgrade Sentinel"));
            return builder;
        }
        ApacheRetries.stopAtRefusals(factory);
        builder.requestFactory(factory);
        if (registry instanceof ObservationHook) {
            // The builder was made from a guarded RestTemplate, or has been here before.
            return builder;
        }
        if (hasInterceptors(builder)) {
            builder.requestInterceptors(all -> all.add(0, new GuardInterceptor(guard, TemplateHandlers.NONE)));
        } else {
            builder.requestFactory(new GuardedRequestFactory(factory, guard));
        }
        return builder.observationRegistry(new ObservationHook(
                registry, observed -> guard.tag(name(observed, uris), Objects.requireNonNull(observed.getCarrier()))));
    }

    private OutgoingCall name(ClientRequestObservationContext observed, UriTemplateHandler uris) {
        HttpRequest request = Objects.requireNonNull(observed.getCarrier());
        String template = UriTemplates.withBase(observed.getUriTemplate(), uris);
        return OutgoingCall.of("restclient", request.getMethod().name(), request.getURI(), template, guard.rules());
    }

    /** Asks a copy, because a builder that was asked buffers from then on, even with no interceptors. */
    private static boolean hasInterceptors(RestClient.Builder builder) {
        List<ClientHttpRequestInterceptor> found = new ArrayList<>();
        builder.clone().requestInterceptors(found::addAll);
        return !found.isEmpty();
    }

    /** A proxy, since each line of Spring has methods that the other lacks. */
    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // Fluent methods return the very builder.
    private RestClient.Builder guarding(RestClient.Builder builder) {
        return proxy(RestClient.Builder.class, (self, method, args) -> switch (method.getName()) {
            case "build" -> build(builder.clone());
            case "clone" -> guarding(builder.clone());
            // Customizers were given the builder itself, and Spring Boot's mock servers are looked up by it.
            case "equals" -> self == args[0] || builder == args[0];
            case "apply" -> {
                ((Consumer<Object>) args[0]).accept(self);
                yield self;
            }
            default -> {
                Object result = AopUtils.invokeJoinpointUsingReflection(builder, method, args);
                yield result == builder ? self : result;
            }
        });
    }

    @SuppressWarnings("ReferenceEquality") // A client equals only itself.
    private RestClient build(RestClient.Builder unguarded) {
        RestClient client = addTo(unguarded.clone()).build();
        return proxy(RestClient.class, (self, method, args) -> switch (method.getName()) {
            case "mutate" -> guarding(unguarded.clone());
            case "equals" -> self == args[0];
            default -> AopUtils.invokeJoinpointUsingReflection(client, method, args);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
