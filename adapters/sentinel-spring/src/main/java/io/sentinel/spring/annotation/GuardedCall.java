package io.sentinel.spring.annotation;

import io.sentinel.AsyncEntry;
import io.sentinel.Entry;
import io.sentinel.EntryRequest;
import io.sentinel.Outbound;
import io.sentinel.Scope;
import io.sentinel.Sentinel;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.Outcome;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.util.ReflectionUtils;

/** One call to an annotated method, as the steps that a {@link ReturnTypeAdapter} takes, on whatever threads. */
public final class GuardedCall {

    private final Sentinel sentinel;
    private final ResourceMethod method;
    private final ProxyMethodInvocation invocation;
    private final Thread caller = Thread.currentThread();

    GuardedCall(Sentinel sentinel, ResourceMethod method, ProxyMethodInvocation invocation) {
        this.sentinel = sentinel;
        this.method = method;
        this.invocation = invocation;
    }

    public Sentinel sentinel() {
        return sentinel;
    }

    /** A new request for the method's resource, with the call's arguments. */
    public EntryRequest request() {
        return method.request().args(arguments());
    }

    /**
     * Runs the method and any advice inside this one, with {@code entry} as the thread's current entry. It does not end
     * the entry, and may be called again, as for each subscription to a publisher.
     */
    public @Nullable Object proceed(AsyncEntry entry) throws Throwable {
        return proceedWith(entry, invocation.invocableClone());
    }

    private @Nullable Object proceedWith(AsyncEntry entry, MethodInvocation rest) throws Throwable {
        try (Scope scope = entry.getAsyncContext().open()) {
            // AspectJ-style advice looks for the invocation in a thread-local, which is gone once the proxy returns.
            return hasOtherAdvice() ? ExposeInvocationInterceptor.INSTANCE.invoke(rest) : rest.proceed();
        }
    }

    /**
     * The attempts of the call that {@code entry} admitted; null unless its resource has a {@code call} rule. A deadline
     * alone does not cancel a method's work, which may be meant to outlast the request.
     */
    public @Nullable MethodAttempts attempts(AsyncEntry entry) {
        String resource = method.resource();
        Outbound outbound = sentinel.outbound();
        return outbound.appliesTo(resource)
                        && !sentinel.rules().inForce(RuleType.CALL, resource).isEmpty()
                ? new MethodAttempts(outbound, outbound.callMethod(resource, entry), resource, method::traces)
                : null;
    }

    /** Ends the entry of a call that met {@code thrown}, as a failure if the annotation counts it as one. */
    public void fail(Entry entry, Throwable thrown) {
        fail(entry, thrown, Outcome.of(thrown));
    }

    void fail(Entry entry, Throwable thrown, Outcome ifTraced) {
        if (method.traces(thrown)) {
            entry.setError(thrown);
            entry.end(ifTraced);
        } else {
            entry.end(Outcome.IGNORED);
        }
    }

    /**
     * Gives what the handler for a refusal or failure returns. End the entry first, so that the handler is not timed.
     *
     * @throws Throwable {@code thrown} itself if it has no handler, or whatever the handler throws
     */
    public @Nullable Object recover(Throwable thrown) throws Throwable {
        return recover(thrown, null);
    }

    /** A handler that is a suspend function gets {@code continuation}. */
    @Nullable
    Object recover(Throwable thrown, @Nullable Object continuation) throws Throwable {
        Handler handler = method.handlerFor(thrown);
        if (handler == null) {
            throw thrown;
        }
        try {
            return handler.invoke(Objects.requireNonNull(invocation.getThis()), arguments(), thrown, continuation);
        } finally {
            if (thrown instanceof InterruptedException && caller.equals(Thread.currentThread())) {
                // The handler has taken the place of the exception, which was the only sign of the interrupt.
                caller.interrupt();
            }
        }
    }

    boolean hasHandlerFor(Throwable thrown) {
        return method.handlerFor(thrown) != null;
    }

    /** Without a suspend function's continuation, which is neither a hot parameter nor one of a handler. */
    private @Nullable Object[] arguments() {
        @Nullable Object[] all = invocation.getArguments();
        return method.suspends() ? Arrays.copyOf(all, all.length - 1) : all;
    }

    /** The last argument of a suspend function. */
    Object continuation() {
        @Nullable Object[] all = invocation.getArguments();
        return Objects.requireNonNull(all[all.length - 1]);
    }

    /** Changes the continuation that the proxy sees once the advice has returned. */
    void replaceContinuation(Object continuation) {
        @Nullable Object[] all = invocation.getArguments();
        all[all.length - 1] = continuation;
    }

    /** {@link #proceed(AsyncEntry)} for a suspend function, which resumes {@code continuation} instead of its caller. */
    @Nullable
    Object proceed(AsyncEntry entry, Object continuation) throws Throwable {
        return proceedWith(entry, invocation.invocableClone(argumentsWith(continuation)));
    }

    /** Calls a suspend function past Spring, which would start a coroutine of its own. It skips all other advice. */
    @Nullable
    Object invokeTarget(Object continuation) throws Throwable {
        ReflectionUtils.makeAccessible(calledMethod());
        try {
            return calledMethod().invoke(invocation.getThis(), argumentsWith(continuation));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private @Nullable Object[] argumentsWith(Object continuation) {
        @Nullable Object[] all = invocation.getArguments().clone();
        all[all.length - 1] = continuation;
        return all;
    }

    Method calledMethod() {
        return invocation.getMethod();
    }

    /** Whether the proxy has any advice but the guard, for this method or another. */
    boolean hasOtherAdvice() {
        return !(invocation.getProxy() instanceof Advised proxy && proxy.getAdvisorCount() == 1);
    }

    /** Whether the method is {@code @Async}, and so already on a thread that is meant to wait for it. */
    boolean hasOwnThread() {
        return method.hasOwnThread();
    }
}
