package io.sentinel.benchmarks.overload.graph;

import io.sentinel.outbound.AttemptResult;
import io.sentinel.spi.ServerQueue;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * One blocking server. A request waits for a thread, meets the protection, waits for a worker (a core, or a connection
 * to a database), does its work, and keeps its thread while it calls other services.
 */
final class Replica implements ServerQueue {

    private static final int THREADS = 100;

    /** Like a server's limit on connections. Past it, a connect fails. */
    private static final int LONGEST_QUEUE = 8192;

    /** Whether requests reach it. */
    enum Reach {
        UP,
        /** The process is gone, or is shutting down: connects fail, and what it has accepted is finished. */
        REFUSES_CONNECTIONS,
        /** The machine is gone: nothing answers. */
        SILENT
    }

    final Service service;
    final String address;
    final int workers;
    final Graph graph;
    final Protection protection;

    // What a case can do to it.
    Reach reach = Reach.UP;
    double failureRate;
    double slowdown = 1;
    long stalledUntil;

    private final Queue<Message> unseen = new ArrayDeque<>();
    private final Queue<Runnable> waitingForWorker = new ArrayDeque<>();
    private int busyThreads;
    private int busyWorkers;

    Replica(Graph graph, Service service, String address, int workers, Contender contender) {
        this.graph = graph;
        this.service = service;
        this.address = address;
        this.workers = workers;
        this.protection = contender.protect().apply(this);
    }

    void receive(Message message) {
        graph.tally.arrived(service, graph.time.second());
        if (reach == Reach.REFUSES_CONNECTIONS || unseen.size() >= LONGEST_QUEUE) {
            message.answer(AttemptResult.NOT_SENT);
        } else if (reach == Reach.UP) {
            unseen.add(message);
            fillThreads();
        }
    }

    private void fillThreads() {
        while (busyThreads < THREADS && !unseen.isEmpty()) {
            Message message = unseen.remove();
            busyThreads++;
            Protection.Admitted admitted = protection.admit(message);
            if (admitted == null) {
                busyThreads--;
                message.answer(AttemptResult.REFUSED);
            } else {
                new Handler(this, message, admitted).start();
            }
        }
    }

    void releaseThread() {
        busyThreads--;
        fillThreads();
    }

    /** Does one call's work as soon as a worker is free. */
    void work(Runnable done) {
        if (busyWorkers == workers) {
            waitingForWorker.add(done);
            return;
        }
        busyWorkers++;
        long stall = Math.max(0, stalledUntil - graph.time.nanoTime());
        graph.time.after(stall + (long) (slowdown * graph.workNanos()), () -> {
            busyWorkers--;
            if (!waitingForWorker.isEmpty()) {
                work(waitingForWorker.remove());
            }
            done.run();
        });
    }

    @Override
    public int waiting() {
        return unseen.size();
    }

    @Override
    public int threads() {
        return THREADS;
    }

    @Override
    public int busy() {
        return busyThreads;
    }
}
