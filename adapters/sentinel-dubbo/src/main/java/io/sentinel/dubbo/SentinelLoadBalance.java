package io.sentinel.dubbo;

import java.util.List;
import org.apache.dubbo.common.URL;
import org.apache.dubbo.common.extension.Wrapper;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.cluster.Constants;
import org.apache.dubbo.rpc.cluster.LoadBalance;
import org.apache.dubbo.rpc.cluster.loadbalance.RandomLoadBalance;
import org.apache.dubbo.rpc.support.RpcUtils;

/**
 * Keeps Dubbo's balancers away from the providers that the engine has ejected, or that a call has tried. Its routers
 * have by then applied tags, zones and conditions. In place of the default random choice among equal weights, the engine
 * chooses.
 *
 * <p>An application's own balancer is not wrapped, since it may filter as well and may be looked up by its class. A
 * router could do this job too, but a reference with direct URLs has none.
 */
@Wrapper(matches = {"random", "roundrobin", "leastactive", "shortestresponse", "consistenthash", "adaptive"})
public final class SentinelLoadBalance implements LoadBalance {

    private final LoadBalance balancer;

    public SentinelLoadBalance(LoadBalance balancer) {
        this.balancer = balancer;
    }

    @Override
    public <T> Invoker<T> select(List<Invoker<T>> providers, URL url, Invocation invocation) {
        ConsumerAttempts attempts =
                invocation == null || providers == null || providers.isEmpty() ? null : ConsumerAttempts.of(invocation);
        if (attempts == null) {
            return balancer.select(providers, url, invocation);
        }
        boolean mayChoose = balancer instanceof RandomLoadBalance && haveEqualWeights(providers, invocation);
        return balancer.select(attempts.narrow(providers, mayChoose), url, invocation);
    }

    private static <T> boolean haveEqualWeights(List<Invoker<T>> providers, Invocation invocation) {
        String method = RpcUtils.getMethodName(invocation);
        int first = weightOf(providers.get(0), method);
        for (Invoker<T> provider : providers) {
            if (weightOf(provider, method) != first) {
                return false;
            }
        }
        return true;
    }

    private static int weightOf(Invoker<?> provider, String method) {
        return provider.getUrl().getMethodParameter(method, Constants.WEIGHT_KEY, Constants.DEFAULT_WEIGHT);
    }
}
