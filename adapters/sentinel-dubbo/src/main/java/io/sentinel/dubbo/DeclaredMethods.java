package io.sentinel.dubbo;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.dubbo.rpc.model.DubboStub;
import org.apache.dubbo.rpc.model.MethodDescriptor;
import org.apache.dubbo.rpc.model.ServiceDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The signatures of a service's methods, such as {@code find(java.lang.String)}. Code that is generated from a
 * {@code .proto} file also offers a method {@code Get} as {@code GetAsync}, and both have the signature of the first.
 */
final class DeclaredMethods {

    static final DeclaredMethods NONE = new DeclaredMethods();

    private static final String ASYNC = "Async";

    private static final ClassValue<DeclaredMethods> OF_INTERFACE = new ClassValue<>() {
        @Override
        protected DeclaredMethods computeValue(Class<?> type) {
            DeclaredMethods methods = new DeclaredMethods();
            for (Method method : type.getMethods()) {
                methods.add(method.getName(), method.getParameterTypes());
            }
            if (DubboStub.class.isAssignableFrom(type)) {
                methods.joinAsyncForms();
            }
            return methods;
        }
    };

    private final Map<String, String> signatures = new HashMap<>();

    private DeclaredMethods() {}

    static DeclaredMethods of(Class<?> service) {
        return OF_INTERFACE.get(service);
    }

    /** A stub's methods have the names that its {@code .proto} file gives them, and only a request as a parameter. */
    static DeclaredMethods ofStub(ServiceDescriptor stub) {
        DeclaredMethods methods = new DeclaredMethods();
        for (MethodDescriptor method : stub.getAllMethods()) {
            methods.add(method.getMethodName(), method.getParameterClasses());
        }
        methods.joinAsyncForms();
        return methods;
    }

    static String signature(String method, Class<?>[] parameters) {
        StringJoiner signature = new StringJoiner(",", method + "(", ")");
        for (Class<?> parameter : parameters) {
            signature.add(parameter.getName());
        }
        return signature.toString();
    }

    private void add(String method, Class<?>[] parameters) {
        String signature = signature(method, parameters);
        signatures.put(signature, signature);
    }

    private void joinAsyncForms() {
        signatures.replaceAll((called, same) -> {
            String plain = called.replace(ASYNC + "(", "(");
            return signatures.containsKey(plain) ? plain : called;
        });
    }

    /** The signature that a call counts under, or null if the service has no such method. */
    @Nullable
    String find(String signature) {
        return signatures.get(signature);
    }

    /** The same for a call that gives only a name. It is null unless exactly one method has that name. */
    @Nullable
    String findByName(String method) {
        String found = null;
        for (Map.Entry<String, String> each : signatures.entrySet()) {
            if (each.getKey().startsWith(method + "(")) {
                if (found != null) {
                    return null;
                }
                found = each.getValue();
            }
        }
        return found;
    }

    Iterable<String> all() {
        return signatures.values();
    }
}
