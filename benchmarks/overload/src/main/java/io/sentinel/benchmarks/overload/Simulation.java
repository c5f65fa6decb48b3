package io.sentinel.benchmarks.overload;

import io.sentinel.Sentinel;
import io.sentinel.outbound.OutboundSettings;
import io.sentinel.rule.Rule;
import io.sentinel.spi.SystemMonitor;
import io.sentinel.time.ManualTimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Plays a scenario against the real engine in virtual time. The same seed always gives the same result. */
final class Simulation {

    /** Thousands of overloads are played, and each would be logged. The field keeps the setting from being collected. */
    private static final Logger SHEDDING_LOG = Logger.getLogger("io.sentinel.overload");

    /** Long enough for the first long polls to time out. */
    private static final double INCIDENT_END = Incident.ONSET + 30;

    static {
        SHEDDING_LOG.setLevel(Level.OFF);
    }

    private Simulation() {}

    /**
     * The worst of each figure in so many runs of an incident, whose seeds count up from {@code seed}. Odd seeds turn on
     * all of autopilot, which gives each request a rank and so changes which calls are shed.
     */
    static List<Incident.Figure> worstOf(Incident incident, long seed, int runs, boolean adaptive) {
        List<Incident.Figure> worst = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            List<Exchange> exchanges = incident.exchanges(seed + run, INCIDENT_END);
            play(incident, exchanges, adaptive, adaptive && (seed + run) % 2 == 1);
            List<Incident.Figure> figures =
                    incident.judge(new Incident.Result(exchanges, Incident.ONSET, INCIDENT_END));
            if (worst.isEmpty()) {
                worst.addAll(figures);
            }
            for (int i = 0; i < figures.size(); i++) {
                worst.set(i, worst.get(i).worse(figures.get(i)));
            }
        }
        return worst;
    }

    static void play(Incident incident, List<Exchange> exchanges, boolean adaptive, boolean autopilot) {
        play(incident, Incident.CONNECTIONS, exchanges, adaptive, autopilot);
    }

    static void play(Incident incident, int poolSize, List<Exchange> exchanges, boolean adaptive, boolean autopilot) {
        ManualTimeSource time = new ManualTimeSource();
        SimulatedCpu cpu = new SimulatedCpu();
        cpu.usage = () -> incident.otherCpuUsage(time.nanoTime() / 1e9);
        try (Sentinel engine = Sentinel.builder()
                .timeSource(time)
                .systemMonitor(cpu)
                .extensionsFrom(null)
                .adaptive(adaptive)
                .outbound(OutboundSettings.builder().all(autopilot).build())
                .build()) {
            new ServerModel(incident, poolSize, engine, time).play(exchanges);
        }
    }

    static Tally adaptive(Scenario scenario, long seed) {
        return run(scenario, seed, true);
    }

    static Tally run(Scenario scenario, long seed, boolean adaptive, Rule... rules) {
        ManualTimeSource time = new ManualTimeSource();
        SimulatedCpu cpu = new SimulatedCpu();
        try (Sentinel engine = Sentinel.builder()
                .timeSource(time)
                .systemMonitor(cpu)
                .extensionsFrom(null)
                .adaptive(adaptive)
                .build()) {
            engine.rules().load(rules);
            Model model = new Model(
                    scenario,
                    seed,
                    Protection.of(engine),
                    seconds -> time.advance(Duration.ofNanos(Math.max(0, (long) (seconds * 1e9) - time.nanoTime()))));
            cpu.waiting = model::waitingForCpu;
            // The load goes on for one more deadline, so that the last requests get their chance.
            model.runTo(scenario.end() + Scenario.DEADLINE);
            return model.close();
        }
    }

    /** The model's CPU in place of the real machine's, which would make each run differ. */
    private static final class SimulatedCpu implements SystemMonitor {

        DoubleSupplier usage = () -> 0;
        IntSupplier waiting = () -> 0;

        @Override
        public double cpuUsage() {
            return usage.getAsDouble();
        }

        @Override
        public int threadsWaitingForCpu() {
            return waiting.getAsInt();
        }

        @Override
        public double loadAverage() {
            return -1;
        }
    }
}
