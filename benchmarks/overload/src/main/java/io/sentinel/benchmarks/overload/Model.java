package io.sentinel.benchmarks.overload;

import io.sentinel.spi.ServerQueue;
import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.DoubleConsumer;

/**
 * A scenario's clients and workers as a sequence of events, which can be played in virtual or in real time. Its own
 * time leaves out the scenario's pauses, so that workers stand still in them and the requests that were sent meanwhile
 * arrive together at their end.
 */
final class Model implements ServerQueue {

    /** What each further call per core takes from the throughput of all. */
    private static final double SWITCHING_COST = 0.01;

    /** How long one of the server's threads takes to read a request and refuse it. */
    private static final double REFUSAL = 0.0001;

    private final Scenario scenario;
    private final Clients clients;
    private final Tally tally;
    private final Protection protection;
    private final DoubleConsumer clock;
    private final Queue<Event> events = new PriorityQueue<>();
    private final Queue<Request> unseen = new ArrayDeque<>();
    private final Queue<Job> waiting = new ArrayDeque<>();

    /** Each ends when the work that a call in service has had since the start reaches its mark. */
    private final Queue<Job> serving = new PriorityQueue<>((one, other) -> Double.compare(one.mark, other.mark));

    private double now;
    private double progress;
    private int refusing;

    /** {@code clock} is told the time of each event before it happens. */
    Model(Scenario scenario, long seed, Protection protection, DoubleConsumer clock) {
        this.scenario = scenario;
        this.clients = new Clients(scenario, seed);
        this.tally = new Tally(scenario);
        this.protection = protection;
        this.clock = clock;
        protection.watch(this);
        sendNext();
    }

    /** Lets everything happen that is due by {@code time}. */
    void runTo(double time) {
        while (true) {
            double speed = speed();
            double done = serving.isEmpty() ? Double.MAX_VALUE : now + (serving.element().mark - progress) / speed;
            boolean finishing = done < events.element().at();
            double next = Math.max(now, finishing ? done : events.element().at());
            if (scenario.timeAt(next) > time) {
                return;
            }
            progress += (next - now) * speed;
            now = next;
            clock.accept(scenario.timeAt(now));
            if (finishing) {
                finish(serving.remove());
            } else {
                events.remove().action().run();
            }
            fillWorkers();
        }
    }

    /** Sends nothing more, and plays out at once the calls that have been admitted. */
    Tally close() {
        events.clear();
        refusing = 0;
        events.add(new Event(Double.MAX_VALUE, () -> {}));
        runTo(Integer.MAX_VALUE);
        return tally;
    }

    @Override
    public int waiting() {
        return unseen.size();
    }

    @Override
    public int threads() {
        return scenario.at(now).workers();
    }

    /** The workers are cores only for a service that is CPU-bound. */
    int waitingForCpu() {
        return scenario.workload() == Workload.CPU_BOUND ? Math.max(0, serving.size() - threads()) : 0;
    }

    private double speed() {
        double perCore = serving.size() / (double) threads();
        return scenario.workload() != Workload.CPU_BOUND || perCore <= 1
                ? 1
                : 1 / (perCore * (1 + SWITCHING_COST * (perCore - 1)));
    }

    private void fillWorkers() {
        while (!unseen.isEmpty() && serving.size() + waiting.size() + refusing < threads()) {
            if (!offer(unseen.remove())) {
                refusing++;
                events.add(new Event(now + REFUSAL, () -> refusing--));
            }
        }
        while (!waiting.isEmpty() && (scenario.workload() == Workload.CPU_BOUND || serving.size() < threads())) {
            Job job = waiting.remove();
            job.mark = progress + job.request.work();
            serving.add(job);
        }
    }

    private void sendNext() {
        Request request = clients.next();
        at(request.sent(), () -> {
            arrive(request);
            sendNext();
        });
    }

    private void arrive(Request request) {
        if (scenario.workload() == Workload.SERVER_QUEUE) {
            unseen.add(request);
        } else {
            offer(request);
        }
    }

    /** Says whether the request was admitted. */
    private boolean offer(Request request) {
        Protection.Admitted admitted = protection.admit(request);
        if (admitted == null) {
            tally.refused(request);
            retry(request);
        } else if (request.kind() == Request.Kind.WORK) {
            Job job = new Job(request, admitted);
            waiting.add(job);
            if (scenario.workload() == Workload.RETRIES) {
                at(request.sent() + Scenario.DEADLINE, () -> giveUp(job));
            }
        } else {
            at(request.sent() + request.work(), () -> admitted.end(request.kind() == Request.Kind.LASTING));
        }
        return admitted != null;
    }

    private void giveUp(Job job) {
        if (!job.done) {
            retry(job.request);
        }
    }

    private void retry(Request request) {
        clients.retry(request, scenario.timeAt(now)).ifPresent(again -> at(again.sent(), () -> arrive(again)));
    }

    private void finish(Job job) {
        job.done = true;
        job.admitted.end(true);
        tally.answered(job.request, scenario.timeAt(now));
    }

    private void at(double when, Runnable action) {
        events.add(new Event(scenario.running(when), action));
    }

    private static final class Job {

        final Request request;
        final Protection.Admitted admitted;
        double mark;
        boolean done;

        Job(Request request, Protection.Admitted admitted) {
            this.request = request;
            this.admitted = admitted;
        }
    }
}
