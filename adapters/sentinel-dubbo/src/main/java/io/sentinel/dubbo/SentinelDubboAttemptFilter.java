package io.sentinel.dubbo;

import org.apache.dubbo.common.constants.CommonConstants;
import org.apache.dubbo.common.extension.Activate;
import org.apache.dubbo.rpc.Filter;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;

/** Sees each attempt of a consumer's call, once its provider is chosen. It acts only on autopilot or by a call rule. */
@Activate(group = CommonConstants.CONSUMER, order = 20_000)
public final class SentinelDubboAttemptFilter implements Filter {

    @Override
    public Result invoke(Invoker<?> invoker, Invocation invocation) {
        ConsumerAttempts attempts = ConsumerAttempts.of(invocation);
        return attempts == null ? invoker.invoke(invocation) : attempts.attempt(invoker, invocation);
    }
}
