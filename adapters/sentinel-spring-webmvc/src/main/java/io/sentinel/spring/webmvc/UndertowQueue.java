package io.sentinel.spring.webmvc;

import io.sentinel.spi.ServerQueue;
import io.undertow.servlet.handlers.ServletRequestContext;
import org.jspecify.annotations.Nullable;
import org.xnio.management.XnioWorkerMXBean;

/**
 * The requests that wait for one of Undertow's worker threads. It is always empty on virtual threads and on an executor
 * of the application's own.
 */
final class UndertowQueue implements ServerQueue {

    /** Only a request leads to the worker, so it is kept from the first. */
    private volatile @Nullable XnioWorkerMXBean worker;

    @Override
    public int waiting() {
        XnioWorkerMXBean pool = worker();
        return pool == null ? 0 : pool.getWorkerQueueSize();
    }

    @Override
    public int threads() {
        XnioWorkerMXBean pool = worker();
        return pool == null ? 0 : pool.getMaxWorkerPoolSize();
    }

    /** The pool counts its busy threads only when its statistics are on. While a request waits, all of them are. */
    @Override
    public int busy() {
        XnioWorkerMXBean pool = worker();
        if (pool == null) {
            return 0;
        }
        return pool.getWorkerQueueSize() > 0
                ? pool.getMaxWorkerPoolSize()
                : Math.max(0, pool.getBusyWorkerThreadCount());
    }

    private @Nullable XnioWorkerMXBean worker() {
        ServletRequestContext request = worker == null ? ServletRequestContext.current() : null;
        if (request != null) {
            worker = request.getExchange().getConnection().getWorker().getMXBean();
        }
        return worker;
    }
}
