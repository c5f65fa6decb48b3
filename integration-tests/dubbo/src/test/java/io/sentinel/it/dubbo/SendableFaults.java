package io.sentinel.it.dubbo;

import org.apache.dubbo.common.constants.CommonConstants;
import org.apache.dubbo.common.extension.Activate;
import org.apache.dubbo.rpc.BaseFilter;
import org.apache.dubbo.rpc.Filter;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;

/**
 * Turns the contract's faults into a plain exception, after the provider's guard has seen them. Triple leaves some of
 * them unanswered, and drops the connection that the tests share when it cannot serialize one.
 */
@Activate(group = CommonConstants.PROVIDER, order = 100)
public final class SendableFaults implements Filter, BaseFilter.Listener {

    @Override
    public Result invoke(Invoker<?> invoker, Invocation invocation) {
        return invoker.invoke(invocation);
    }

    @Override
    public void onResponse(Result response, Invoker<?> invoker, Invocation invocation) {
        Throwable error = response.getException();
        if (invocation.getMethodName().startsWith("work")
                && (error instanceof Error || error instanceof RuntimeException)) {
            response.setException(new IllegalStateException("The work failed"));
        }
    }

    @Override
    public void onError(Throwable error, Invoker<?> invoker, Invocation invocation) {}
}
