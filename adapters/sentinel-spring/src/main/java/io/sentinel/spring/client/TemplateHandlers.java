package io.sentinel.spring.client;

import io.sentinel.Rules;
import io.sentinel.block.BlockException;
import io.sentinel.block.DegradeException;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spring.http.UrlCleaner;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.util.ReflectionUtils;

/** The methods that a {@link SentinelRestTemplate} names. */
final class TemplateHandlers {

    static final TemplateHandlers NONE = new TemplateHandlers(null, null, null);

    private static final String ADAPTER = "resttemplate";
    private static final Signature CLEANER = new Signature(String.class, List.of(String.class));
    private static final Signature HANDLER = new Signature(
            ClientHttpResponse.class,
            List.of(HttpRequest.class, byte[].class, ClientHttpRequestExecution.class, BlockException.class));

    private final @Nullable Method blockHandler;
    private final @Nullable Method fallback;
    private final @Nullable Method urlCleaner;
    private final CallbackFaults faults = new CallbackFaults(UrlCleaner.class, "The call is named without it");

    private TemplateHandlers(@Nullable Method blockHandler, @Nullable Method fallback, @Nullable Method urlCleaner) {
        this.blockHandler = blockHandler;
        this.fallback = fallback;
        this.urlCleaner = urlCleaner;
    }

    /** Throws {@link InvalidSentinelRestTemplateException} with all the faults, each introduced by {@code where}. */
    static TemplateHandlers of(String where, SentinelRestTemplate annotation) {
        List<String> faults = new ArrayList<>();
        Consumer<String> report = fault -> faults.add(where + ": " + fault);
        TemplateHandlers handlers = new TemplateHandlers(
                HANDLER.find("blockHandler", annotation.blockHandlerClass(), annotation.blockHandler(), report),
                HANDLER.find("fallback", annotation.fallbackClass(), annotation.fallback(), report),
                CLEANER.find("urlCleaner", annotation.urlCleanerClass(), annotation.urlCleaner(), report));
        if (!faults.isEmpty()) {
            throw new InvalidSentinelRestTemplateException(faults);
        }
        return handlers;
    }

    List<Method> methods() {
        return Stream.of(blockHandler, fallback, urlCleaner)
                .filter(Objects::nonNull)
                .toList();
    }

    boolean answersRefusals() {
        return blockHandler != null || fallback != null;
    }

    /** A cleaner gets the real path and not the template, because it is written to match real paths. */
    @Nullable
    OutgoingCall name(String method, URI uri, @Nullable String template, Rules rules) {
        if (urlCleaner != null) {
            OutgoingCall real = OutgoingCall.byPath(ADAPTER, method, uri);
            try {
                return real.host() == null
                        ? real
                        : renamed(real.host(), (String) urlCleaner.invoke(null, real.resource()));
            } catch (ReflectiveOperationException fault) {
                faults.report(fault);
            }
        }
        return OutgoingCall.of(ADAPTER, method, uri, template, rules);
    }

    private static @Nullable OutgoingCall renamed(String host, @Nullable String name) {
        if (name == null || name.isBlank()) {
            return null;
        }
        return new OutgoingCall(ADAPTER, name.equals(host) ? null : host, name);
    }

    /** The response that stands in for a refused call, or null if the refusal is to be thrown. */
    @Nullable
    ClientHttpResponse answer(
            HttpRequest request, byte[] body, ClientHttpRequestExecution execution, BlockException refusal)
            throws IOException {
        Method handler = refusal instanceof DegradeException ? fallback : blockHandler;
        try {
            return handler == null
                    ? null
                    : (ClientHttpResponse) handler.invoke(null, request, body, execution, refusal);
        } catch (ReflectiveOperationException thrown) {
            if (thrown.getCause() instanceof IOException own) {
                throw own;
            }
            ReflectionUtils.handleReflectionException(thrown);
            throw new IllegalStateException(thrown);
        }
    }

    private record Signature(Class<?> returns, List<Class<?>> parameters) {

        @Nullable
        Method find(String attribute, Class<?> owner, String name, Consumer<String> faults) {
            if (owner == void.class || name.isBlank()) {
                if (owner != void.class) {
                    faults.accept(attribute + "Class is set without " + attribute + "; name a method " + show("m"));
                } else if (!name.isBlank()) {
                    faults.accept(attribute + " is set without " + attribute + "Class; name the class that has "
                            + show(name));
                }
                return null;
            }
            Method method = ReflectionUtils.findMethod(owner, name, parameters.toArray(Class<?>[]::new));
            if (method == null
                    || !Modifier.isStatic(method.getModifiers())
                    || !returns.isAssignableFrom(method.getReturnType())) {
                faults.accept(attribute + " needs " + owner.getName() + " to have " + show(name));
                return null;
            }
            ReflectionUtils.makeAccessible(method);
            return method;
        }

        private String show(String name) {
            return parameters.stream()
                    .map(Class::getSimpleName)
                    .collect(Collectors.joining(", ", "static " + returns.getSimpleName() + " " + name + "(", ")"));
        }
    }
}
