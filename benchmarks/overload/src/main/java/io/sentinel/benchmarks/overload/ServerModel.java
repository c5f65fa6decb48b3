package io.sentinel.benchmarks.overload;

import io.sentinel.AsyncEntry;
import io.sentinel.Context;
import io.sentinel.EntryRequest;
import io.sentinel.EntryType;
import io.sentinel.Sentinel;
import io.sentinel.spi.Outcome;
import io.sentinel.spi.RequestParts;
import io.sentinel.spi.ServerQueue;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** A server's threads or event loops, and one connection pool, in virtual time. Times are in seconds. */
final class ServerModel implements ServerQueue {

    /** How long a thread takes to read a request and refuse it. */
    private static final double REFUSAL = 0.0001;

    private final Incident incident;
    private final int poolSize;
    private final Sentinel engine;
    private final ManualTimeSource time;
    private final Queue<Event> events = new PriorityQueue<>();
    private final Queue<Exchange> forThread = new ArrayDeque<>();
    private final Queue<Runnable> forConnection = new ArrayDeque<>();
    private final List<EventLoop> loops = new ArrayList<>();
    private double now;
    private double loopDelay;
    private int busy;
    private int connections;

    ServerModel(Incident incident, int poolSize, Sentinel engine, ManualTimeSource time) {
        this.poolSize = poolSize;
        this.incident = incident;
        this.engine = engine;
        this.time = time;
        for (int i = 0; incident == Incident.EVENT_LOOPS && i < incident.threads; i++) {
            loops.add(new EventLoop());
        }
        engine.adaptiveLimits().watch(this);
    }

    void play(List<Exchange> exchanges) {
        for (Exchange exchange : exchanges) {
            runTo(exchange.sent);
            if (loops.isEmpty()) {
                forThread.add(exchange);
                fillThreads();
            } else {
                loops.get(Math.floorMod(Double.hashCode(exchange.work), loops.size()))
                        .add(exchange);
            }
        }
        // The last requests get their chance.
        runTo(now + 4 * Scenario.DEADLINE);
    }

    private void runTo(double end) {
        while (!events.isEmpty() && events.element().at() <= end) {
            Event event = events.remove();
            setTime(event.at());
            event.action().run();
        }
        setTime(end);
    }

    private void setTime(double seconds) {
        now = seconds;
        time.advance(Duration.ofNanos(Math.max(0, (long) (seconds * 1e9) - time.nanoTime())));
    }

    private void fillThreads() {
        while (busy < incident.threads && !forThread.isEmpty()) {
            busy++;
            handle(forThread.remove(), () -> {
                busy--;
                fillThreads();
            });
        }
    }

    private void handle(Exchange exchange, Runnable freeThread) {
        CompletableFuture<AsyncEntry> entry = engine.admit(
                EntryRequest.of(exchange.route).type(EntryType.IN).context(Context.of("web", exchange.tenant)));
        if (entry.isCompletedExceptionally()) {
            exchange.refused = true;
            after(REFUSAL, freeThread);
            return;
        }
        Runnable answer = () -> {
            entry.join().end(Outcome.SUCCESS);
            exchange.answered = now;
        };
        Runnable finish = () -> {
            answer.run();
            freeThread.run();
        };
        switch (exchange.use) {
            case THREAD -> after(exchange.work, finish);
            case POOL -> {
                forConnection.add(() -> after(exchange.work, () -> {
                    connections--;
                    fillConnections();
                    finish.run();
                }));
                fillConnections();
            }
            case ASYNC -> {
                after(exchange.work, answer);
                after(REFUSAL, freeThread);
            }
        }
    }

    private void fillConnections() {
        while (connections < poolSize && !forConnection.isEmpty()) {
            connections++;
            forConnection.remove().run();
        }
    }

    private void after(double seconds, Runnable action) {
        events.add(new Event(now + seconds, action));
    }

    @Override
    public int waiting() {
        return forThread.size();
    }

    @Override
    public int threads() {
        return incident.threads;
    }

    @Override
    public int busy() {
        return busy;
    }

    @Override
    public long delayNanos() {
        return (long) (loopDelay * 1e9);
    }

    @Override
    public boolean serves(RequestParts request) {
        return true;
    }

    /** Takes all requests that are ready, handles them in turn, and only then looks for more. */
    private final class EventLoop {

        private final Queue<Exchange> ready = new ArrayDeque<>();
        private int leftInTurn;
        private boolean idle = true;
        private double turnBegan;
        private double previousTurn;

        void add(Exchange exchange) {
            ready.add(exchange);
            if (idle) {
                idle = false;
                turnBegan = now;
                next();
            }
        }

        private void next() {
            if (leftInTurn == 0) {
                previousTurn = now - turnBegan;
                turnBegan = now;
                leftInTurn = ready.size();
                idle = ready.isEmpty();
            }
            if (!idle) {
                leftInTurn--;
                // The same estimate as the adapter for Netty makes, and not the true wait.
                loopDelay = previousTurn / 2 + now - turnBegan;
                handle(ready.remove(), this::next);
            }
        }
    }
}
