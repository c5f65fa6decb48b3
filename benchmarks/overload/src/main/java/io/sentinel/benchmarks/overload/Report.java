package io.sentinel.benchmarks.overload;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs the parts that the arguments name, or all, and prints a table for each: {@code load}, which also draws the
 * chart, {@code conditions}, {@code cpu}, {@code tomcat} and {@code cost}. Each takes a minute or two. {@code
 * targets}, {@code incidents} and {@code servers} run only when they are named.
 */
public final class Report {

    private static final int WORKERS = 16;
    private static final double[] LOADS = {0.5, 0.8, 1, 1.3, 2, 5, 10};
    private static final double CALM = 5;
    private static final double SETTLED = 10;
    private static final double END = 25;

    /** Neither it nor the next few hundred were used for tuning. */
    private static final long TARGETS_SEED = 940_000;

    private static final int INCIDENT_RUNS = 20;

    private static final List<Contender> CONTENDERS = List.of(
            Contender.NONE,
            Contender.ALIBABA_LATENCY,
            Contender.GRADIENT2,
            Contender.VEGAS,
            Contender.fixed(WORKERS, 1.25, 2, 3),
            Contender.ADAPTIVE);

    private Report() {}

    public static void main(String[] args) throws IOException, InterruptedException, RunnerException {
        System.out.printf(
                "%s %s, %s, %d cores%n",
                System.getProperty("java.vm.name"),
                Runtime.version(),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors());
        for (String part : args.length == 0 ? List.of("load", "conditions", "cpu", "tomcat", "cost") : List.of(args)) {
            switch (part) {
                case "load" -> load();
                case "conditions" -> conditions();
                case "cpu" -> cpu();
                case "tomcat" -> tomcat();
                case "cost" -> cost();
                case "targets" -> targets();
                case "incidents" -> incidents();
                case "servers" -> servers();
                default ->
                    throw new IllegalArgumentException("There is no part " + part
                            + "; use load, conditions, cpu, tomcat, cost, targets, incidents or servers");
            }
        }
    }

    private static void load() throws IOException {
        Map<String, Scenario> cases = new LinkedHashMap<>();
        for (double load : LOADS) {
            cases.put(times(load), calm(Workload.STEADY).then(END - CALM, load));
        }
        List<List<Tally>> rows = compare("Load", cases);
        Map<String, List<Chart.Point>> series = new LinkedHashMap<>();
        for (int i = 0; i < CONTENDERS.size(); i++) {
            List<Chart.Point> points = new ArrayList<>();
            for (List<Tally> row : rows) {
                points.add(new Chart.Point(
                        row.get(i).goodput(SETTLED, END), row.get(i).p99(SETTLED, END)));
            }
            series.put(CONTENDERS.get(i).name(), points);
        }
        Files.writeString(Path.of(System.getProperty("chart", "overload.svg")), Chart.draw(LOADS, series));
    }

    private static void conditions() {
        Map<String, Scenario> cases = new LinkedHashMap<>();
        for (Workload workload : Workload.values()) {
            if (workload != Workload.STEADY) {
                cases.put("5x, " + workload.label(), calm(workload).then(END - CALM, 5));
            }
        }
        cases.put(
                "5x from the first request",
                Scenario.of(Workload.STEADY, WORKERS).then(END, 5));
        cases.put("0.8x, workers halve", calm(Workload.STEADY).then(END - CALM, 0.8, WORKERS / 2, 1));
        cases.put("0.8x, work doubles", calm(Workload.STEADY).then(END - CALM, 0.8, WORKERS, 2));
        compare("Case", cases);
    }

    private static Scenario calm(Workload workload) {
        return Scenario.of(workload, WORKERS).then(CALM, 0.8);
    }

    private static List<List<Tally>> compare(String title, Map<String, Scenario> cases) {
        SideBySide run = new SideBySide();
        List<List<Supplier<Tally>>> pending = cases.values().stream()
                .map(scenario -> CONTENDERS.stream()
                        .map(contender -> run.add(scenario, contender, Report::score))
                        .toList())
                .toList();
        double late = run.run();
        List<List<Tally>> rows = pending.stream()
                .map(row -> row.stream().map(Supplier::get).toList())
                .toList();
        header(title, CONTENDERS.stream().map(Contender::name));
        int index = 0;
        for (String name : cases.keySet()) {
            row(name, rows.get(index++).stream().map(tally -> cell(tally, SETTLED, END)));
        }
        System.out.printf(Locale.ROOT, "%nThe driver was over 10 ms late for %.1f%% of the time.%n", 100 * late);
        return rows;
    }

    /** The most goodput wins, but a point of it is not worth a tenth of a second. */
    private static double score(Tally tally) {
        return tally.goodput(SETTLED, END) - tally.p99(SETTLED, END) / 10;
    }

    private static void cpu() throws InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        // A CPU rule is corrected once a second, and needs about ten to settle.
        Scenario scenario = Scenario.of(Workload.STEADY, cores).then(2, 0.5).then(20, 3);
        header("Real CPU, 3x", Stream.of("Goodput / p99"));
        for (Contender contender : List.of(
                Contender.ALIBABA_CPU,
                Contender.GRADIENT2,
                Contender.VEGAS,
                Contender.fixed(cores, 2),
                Contender.ADAPTIVE,
                Contender.CPU_RULE)) {
            Tally tally =
                    BurningService.run(scenario, contender.variants().get(0).get());
            row(contender.name(), Stream.of(cell(tally, 12, scenario.end())));
        }
    }

    private static void tomcat() {
        int few = TomcatService.CONNECTIONS;
        Scenario scenario = Scenario.of(Workload.STEADY, few).then(3, 0.8).then(8, 3);
        header("Tomcat, 3x", Stream.of("Goodput / p99"));
        row("200 threads, no protection", Stream.of(cell(TomcatService.run(scenario, false, 200), 6, 11)));
        row("200 threads, adaptive", Stream.of(cell(TomcatService.run(scenario, true, 200), 6, 11)));
        row(few + " threads, no protection", Stream.of(cell(TomcatService.run(scenario, false, few), 6, 11)));
        row(few + " threads, adaptive", Stream.of(cell(TomcatService.run(scenario, true, few), 6, 11)));
    }

    /** The system property {@code effort} multiplies the runs of each scenario. */
    private static void targets() {
        header("Service", Stream.of("Goodput %", "Cold %", "p99", "Refused %", "After %", "Recovered %", "Critical %"));
        for (int workers : Targets.WORKERS) {
            for (Workload workload : Workload.values()) {
                row(
                        workers + ", " + workload.label(),
                        Stream.of(Targets.measure(workload, workers, TARGETS_SEED, Integer.getInteger("effort", 10))
                                .toString()));
            }
        }
    }

    private static void incidents() {
        header("Incident", Stream.of("Worst of " + INCIDENT_RUNS + " runs"));
        for (Incident incident : Incident.values()) {
            row(incident.title, Stream.of(cell(Simulation.worstOf(incident, TARGETS_SEED, INCIDENT_RUNS, true))));
        }
    }

    /** The system property {@code only} is a pattern for the runs, such as {@code JETTY.*}. */
    private static void servers() {
        header("Incident", Stream.of("Server", "One run"));
        for (Incident incident : Incident.values()) {
            List<RealServer> servers = switch (incident) {
                case THREADS_RUN_OUT, HUNG_DEPENDENCY ->
                    List.of(RealServer.TOMCAT, RealServer.JETTY, RealServer.UNDERTOW);
                case MANY_THREADS_RUN_OUT -> List.of(RealServer.JETTY);
                // Two cores cannot send that many requests.
                case CACHE_MISSES -> List.of();
                case EVENT_LOOPS -> List.of(RealServer.NETTY);
                default -> List.of(RealServer.TOMCAT);
            };
            for (RealServer server : servers) {
                if ((server + " " + incident).matches(System.getProperty("only", ".*"))) {
                    row(incident.title, Stream.of(server.name(), cell(server.run(incident, incident.shortestRun()))));
                }
            }
        }
    }

    private static String cell(List<Incident.Figure> figures) {
        return figures.stream()
                .map(figure -> figure + (figure.isMet() ? "" : " (missed)"))
                .collect(Collectors.joining(", "));
    }

    private static void cost() throws RunnerException {
        header("Threads", Stream.of("Plain pass", "With the adaptive limit", "Added"));
        for (int threads = 1; threads <= 2; threads++) {
            double plain = nanos(false, threads);
            double adaptive = nanos(true, threads);
            row(
                    Integer.toString(threads),
                    Stream.of(
                            Math.round(plain) + " ns",
                            Math.round(adaptive) + " ns",
                            Math.round(100 * (adaptive / plain - 1)) + "%"));
        }
    }

    private static double nanos(boolean adaptive, int threads) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(Pattern.quote(CostBenchmark.class.getName()))
                        .param("adaptive", Boolean.toString(adaptive))
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .threads(threads)
                        .forks(3)
                        .warmupIterations(3)
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.milliseconds(500))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getPercentile(50);
    }

    /** Goodput in percent and the p99 in ms, and the share refused if the service could have served every call. */
    private static String cell(Tally tally, double from, double to) {
        double p99 = tally.p99(from, to);
        String latency = Double.isFinite(p99) ? String.format(Locale.ROOT, "%,.0f", 1000 * p99) : "–";
        String cell = Math.round(100 * tally.goodput(from, to)) + " / " + latency;
        double refused = tally.refusedShare(from, to);
        return tally.hadRoom(from) && refused > 0
                ? String.format(Locale.ROOT, "%s (%.1f%% refused)", cell, 100 * refused)
                : cell;
    }

    static String times(double load) {
        return BigDecimal.valueOf(load).stripTrailingZeros().toPlainString() + "x";
    }

    private static void header(String title, Stream<String> columns) {
        List<String> names = columns.toList();
        System.out.println();
        row(title, names.stream());
        System.out.println("|---|" + "--:|".repeat(names.size()));
    }

    private static void row(String name, Stream<String> cells) {
        System.out.println(cells.collect(Collectors.joining(" | ", "| " + name + " | ", " |")));
    }
}
