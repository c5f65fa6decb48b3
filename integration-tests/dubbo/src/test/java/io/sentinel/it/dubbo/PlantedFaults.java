package io.sentinel.it.dubbo;

import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.Invoker;
import org.apache.dubbo.rpc.Result;
import org.apache.dubbo.rpc.cluster.filter.ClusterFilter;

/** The filter {@code planted}, which makes the contract's faults happen inside a consumer's guard. */
public final class PlantedFaults implements ClusterFilter {

    @Override
    public Result invoke(Invoker<?> invoker, Invocation invocation) {
        Shop.WAREHOUSE.backend.raisePlantedFault();
        return invoker.invoke(invocation);
    }
}
