package io.sentinel.transport;

import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.RulePoll;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps one poll for rules open at one of our dashboards, until it is closed. */
final class RuleFollower implements AutoCloseable {

    /** Begins the name of a poll's problem. */
    static final String PROBLEM = "rules from ";

    /** Below the idle time after which common proxies cut a connection. */
    private static final int WAIT_SECONDS = 25;

    private static final int FAILURES_BEFORE_GIVING_UP = 3;

    private final DashboardApi api;
    private final URI dashboard;
    private final String app;
    private final DashboardTier tier;
    private final Runnable answered;
    private final Backoff backoff = new Backoff();
    private final Worker worker = new Worker("sentinel-dashboard-rules", this::poll);
    private final AtomicInteger failures = new AtomicInteger();

    /** The first poll, and the one after a failure, do not wait: their answer is what shows that rules can flow. */
    private int waitSeconds;

    RuleFollower(DashboardApi api, URI dashboard, String app, DashboardTier tier, Runnable answered) {
        this.api = api;
        this.dashboard = dashboard;
        this.app = app;
        this.tier = tier;
        this.answered = answered;
    }

    void start() {
        worker.start();
    }

    /** Whether another address should be tried. */
    boolean keepsFailing() {
        return failures.get() >= FAILURES_BEFORE_GIVING_UP;
    }

    private void poll() throws InterruptedException {
        Position before = tier.seen();
        long startNanos = System.nanoTime();
        int askedSeconds = waitSeconds;
        try {
            api.poll(dashboard, new RulePoll(app, before, askedSeconds)).ifPresent(tier::apply);
            tier.succeeded(what -> what.startsWith(PROBLEM));
            failures.set(0);
            waitSeconds = WAIT_SECONDS;
        } catch (IOException | RuntimeException e) {
            tier.failed(PROBLEM + dashboard, Connection.describe(e));
            failures.incrementAndGet();
            waitSeconds = 0;
        }
        answered.run();
        tier.repairCopy();
        // A server that answers at once with nothing new must not make this spin.
        boolean early = askedSeconds > 0 && System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(1);
        if (failures.get() > 0 || (early && tier.seen().equals(before))) {
            backoff.pause();
        } else {
            backoff.reset();
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
