package io.sentinel.dubbo;

import org.apache.dubbo.common.constants.CommonConstants;
import org.apache.dubbo.common.extension.Activate;
import org.apache.dubbo.rpc.BaseFilter;
import org.apache.dubbo.rpc.Filter;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;

/**
 * Gives a provider's refusal its final, unchecked form. Listeners run from the last filter to the first, so this order
 * puts it just after Dubbo's exception filter, and before the generic one.
 */
@Activate(group = CommonConstants.PROVIDER, order = -1)
public final class SentinelDubboRefusalFilter implements Filter, BaseFilter.Listener {

    @Override
    public Result invoke(Invoker<?> invoker, Invocation invocation) {
        return invoker.invoke(invocation);
    }

    @Override
    public void onResponse(Result response, Invoker<?> invoker, Invocation invocation) {
        if (RefusalCodec.isChecked(response.getException())) {
            response.setException(RefusalCodec.unchecked(response.getException(), invocation));
        }
    }

    @Override
    public void onError(Throwable error, Invoker<?> invoker, Invocation invocation) {
        // A refusal is always a response.
    }
}
