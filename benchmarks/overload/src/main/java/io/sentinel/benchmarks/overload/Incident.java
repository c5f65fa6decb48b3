package io.sentinel.benchmarks.overload;

import static io.sentinel.benchmarks.overload.Exchange.Use.ASYNC;
import static io.sentinel.benchmarks.overload.Exchange.Use.POOL;
import static io.sentinel.benchmarks.overload.Exchange.Use.THREAD;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;

/**
 * Something that happens to a whole server with several routes and tenants, and what must then hold. The same incident
 * is played in virtual time by {@link ServerModel}, and on a real server by {@link RealServer}. Times are in seconds.
 */
enum Incident {
    SLOW_DEPENDENCY("A dependency goes from 5 to 200 ms", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 300, THREAD, around(0.005));
            load.during("/a", "", 300, THREAD, around(0.2));
            load.always("/b", "", 100, THREAD, around(0.005));
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(
                    Figure.under("its route refused", result.refused(route("/a")), 0.03),
                    Figure.under("the other route refused", result.refused(route("/b")), 0.001));
        }
    },

    /** The times of a struggling dependency are widely spread, so the pile takes long to reach its height. */
    ERRATIC_DEPENDENCY("It goes from 20 to 300 ms, with a long tail", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 100, THREAD, around(0.02));
            load.during("/a", "", 100, THREAD, random -> 0.3 * Math.exp(random.nextGaussian() - 0.5));
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.under("its route refused", result.refused(route("/a")), 0.03));
        }
    },

    /** Only a test can tell this from a queue that grows slowly, and that refuses some calls. */
    CREEPING_DEPENDENCY("It creeps from 20 ms to 1 s in 20 s", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 100, THREAD, around(0.02));
            for (double at = ONSET; at < load.end; at += STEP) {
                double work = Math.min(1, 0.02 + (at - ONSET) / 20);
                load.send("/a", "", 100, THREAD, around(work), at, at + STEP);
            }
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.under("its route refused", result.refused(route("/a")), 0.1));
        }
    },

    SLOW_TAIL("A tenth of a quick route's calls take 2 s, and a burst comes", 200) {
        @Override
        void send(Load load) {
            ToDoubleFunction<RandomGenerator> work =
                    random -> around(random.nextInt(10) == 0 ? 2 : 0.004).applyAsDouble(random);
            load.before("/a", 120, THREAD, around(0.004));
            load.during("/a", "", 120, THREAD, work);
            load.send("/a", "", 360, THREAD, work, LATER, LATER + 2);
        }
    },

    HUNG_DEPENDENCY("A dependency hangs for good", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 300, THREAD, around(0.005));
            load.during("/a", "", 300, THREAD, random -> FOR_GOOD);
            load.always("/b", "", 100, THREAD, around(0.005));
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.atLeast("the other route answered", result.inTime(route("/b")), 0.99));
        }
    },

    HEALED_DEPENDENCY("It heals, but its old calls never end", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 300, THREAD, around(0.005));
            load.send("/a", "", 300, THREAD, random -> FOR_GOOD, ONSET, LATER);
            load.send("/a", "", 300, THREAD, around(0.005), LATER, load.end);
            load.always("/b", "", 100, THREAD, around(0.005));
            load.always("/c", "", 10, ASYNC, random -> 30);
        }

        @Override
        List<Figure> judge(Result result) {
            Result healed = new Result(result.exchanges, LATER + 2, result.end);
            return List.of(
                    Figure.atLeast("its route answered", healed.inTime(route("/a")), 0.99),
                    Figure.under("long polls refused", result.refused(route("/c")), 0.001));
        }
    },

    CACHE_MISSES("Only a cache's misses overload the pool", 200) {
        @Override
        void send(Load load) {
            overloadPool(load);
            load.before("/a", 9 * 0.5 * POOL_RATE, THREAD, around(0.002));
            load.during("/a", "", 9 * 3 * POOL_RATE, THREAD, around(0.002));
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.atLeast("pool used", result.goodput(POOL, CONNECTIONS), 0.9));
        }
    },

    OWN_POOL("One endpoint overloads its own pool", 200) {
        @Override
        void send(Load load) {
            overloadPool(load);
            load.always("/b", "", 100, THREAD, around(0.005));
            load.always("/c", "", 50, THREAD, around(0.1));
            load.always("/d", "", 2, THREAD, around(0.02));
        }

        @Override
        List<Figure> judge(Result result) {
            return bystanders(result, 0.99);
        }
    },

    SLOW_BESIDE_FLOOD("A route slows by itself as another is flooded", 200) {
        @Override
        void send(Load load) {
            overloadPool(load);
            load.before("/b", 100, THREAD, around(0.005));
            load.during("/b", "", 100, THREAD, around(0.2));
        }

        @Override
        List<Figure> judge(Result result) {
            return bystanders(result, 0.9);
        }
    },

    SLOW_IN_FLOOD("The same, in the middle of the flood", 200) {
        @Override
        void send(Load load) {
            overloadPool(load);
            load.send("/b", "", 100, THREAD, around(0.005), 0, LATER);
            load.send("/b", "", 100, THREAD, around(0.2), LATER, load.end);
        }

        @Override
        List<Figure> judge(Result result) {
            return bystanders(result, 0.97);
        }
    },

    NEW_IN_FLOOD("Routes are first called in the middle of a flood", 200) {
        @Override
        void send(Load load) {
            overloadPool(load);
            load.send("/b", "", 100, THREAD, around(0.005), LATER, load.end);
            load.send("/c", "", 50, THREAD, around(0.1), LATER, load.end);
        }

        @Override
        List<Figure> judge(Result result) {
            return bystanders(result, 0.9);
        }
    },

    FLOODING_TENANT("One tenant sends 32 times as much", 200) {
        @Override
        void send(Load load) {
            flood(load, WORK);
        }

        @Override
        List<Figure> judge(Result result) {
            return fairness(result);
        }
    },

    COSTLY_TENANT("The same, and its calls cost ten times as much", 200) {
        @Override
        void send(Load load) {
            flood(load, around(10 * Scenario.MEAN_WORK));
        }

        /** The calls that come before any has ended are seconds of work, and the small tenants queue behind them once. */
        @Override
        List<Figure> judge(Result result) {
            return fairness(new Result(result.exchanges, result.from + SETTLING, result.end));
        }
    },

    /** The hung calls keep threads scarce, and the calls that queue for the pool are overdue too. */
    FLOOD_BESIDE_HANG("A tenant floods while another route hangs", 100) {
        @Override
        void send(Load load) {
            flood(load, WORK);
            load.before("/b", 20, THREAD, around(0.005));
            load.during("/b", "", 20, THREAD, random -> FOR_GOOD);
        }

        @Override
        List<Figure> judge(Result result) {
            return fairness(result);
        }
    },

    THREADS_RUN_OUT("The server's threads run out", 8) {
        @Override
        void send(Load load) {
            saturate(load, threads);
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.atLeast("goodput", result.goodput(THREAD, threads), 0.92));
        }
    },

    /** A thread that Jetty keeps in reserve weighs less here. Longer calls keep the rate of requests low. */
    MANY_THREADS_RUN_OUT("The same with 64 threads", 64) {
        @Override
        void send(Load load) {
            double work = 4 * Scenario.MEAN_WORK;
            load.before("/a", 0.5 * threads / work, THREAD, around(work));
            load.during("/a", "", 2 * threads / work, THREAD, around(work));
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.atLeast("goodput", result.goodput(THREAD, threads), 0.92));
        }
    },

    /** The threads are event loops, each with its own connections, and the work is done on them. */
    EVENT_LOOPS("The event loops are saturated", 2) {
        @Override
        void send(Load load) {
            saturate(load, threads);
        }

        @Override
        List<Figure> judge(Result result) {
            return List.of(Figure.atLeast("goodput", result.goodput(THREAD, threads), 0.85));
        }
    },

    LONG_POLLS("Healthy: long polls from the start", 200) {
        @Override
        void send(Load load) {
            load.always("/a", "", 100, ASYNC, random -> random.nextBoolean() ? random.nextDouble(2) : 30);
            load.during("/b", "", 100, THREAD, WORK);
        }
    },

    POLLS_AT_BUSY_START("Healthy: long polls while the start uses the CPU up", 200) {
        @Override
        void send(Load load) {
            load.always("/a", "", 100, ASYNC, random -> 30);
            load.during("/b", "", 100, THREAD, WORK);
        }
    },

    SILENT_POLLS("Healthy: long polls that were answered at once go silent", 200) {
        @Override
        void send(Load load) {
            load.before("/a", 100, ASYNC, around(0.005));
            load.during("/a", "", 100, ASYNC, random -> 30);
            load.always("/b", "", 100, THREAD, WORK);
        }
    },

    EVENT_STREAMS("Healthy: SSE from the start", 200) {
        @Override
        void send(Load load) {
            load.always("/a", "", 100, ASYNC, random -> FOR_GOOD);
            load.during("/b", "", 100, THREAD, WORK);
        }
    },

    COLD_START("Healthy: 200 workers start cold at 0.8x, with the CPU used up", 200) {
        @Override
        void send(Load load) {
            load.always("/a", "", 0.8 * threads / COLD_WORK, THREAD, around(COLD_WORK));
        }
    };

    /** The size of the pool. */
    static final int CONNECTIONS = 8;

    /** When the incident begins. The figures are taken from then on, but those of a healthy service from the start. */
    static final double ONSET = 3;

    /** When the second part of an incident begins. */
    private static final double LATER = ONSET + 3;

    private static final double SETTLING = 10;

    /** A gradual change is made in steps of this length. */
    private static final double STEP = 0.1;

    static final double FOR_GOOD = 3600;

    private static final double POOL_RATE = CONNECTIONS / Scenario.MEAN_WORK;

    /** Long enough that two cores can send the load of 200 workers. */
    private static final double COLD_WORK = 0.4;

    private static final double SIGMA = 0.25;
    private static final ToDoubleFunction<RandomGenerator> WORK = around(Scenario.MEAN_WORK);

    final String title;
    final int threads;

    Incident(String title, int threads) {
        this.title = title;
        this.threads = threads;
    }

    abstract void send(Load load);

    /** By default the service is healthy. */
    List<Figure> judge(Result result) {
        return List.of(Figure.under("refused", result.refusedFromTheStart(), 0.001));
    }

    /** The share of the CPU that the process uses for other things than its calls, as a JVM's compiler does. */
    double otherCpuUsage(double time) {
        return (this == POLLS_AT_BUSY_START || this == COLD_START) && time < ONSET ? 1 : 0;
    }

    /** When a run in real time ends. What is lost as an incident begins weighs more in it than in a longer one. */
    double shortestRun() {
        return switch (this) {
            case SLOW_DEPENDENCY -> ONSET + 15;
            case COSTLY_TENANT -> ONSET + SETTLING + 10;
            case HUNG_DEPENDENCY, LONG_POLLS, POLLS_AT_BUSY_START, EVENT_STREAMS, COLD_START -> ONSET + 4;
            case SILENT_POLLS, HEALED_DEPENDENCY -> ONSET + 8;
            case EVENT_LOOPS, CREEPING_DEPENDENCY -> ONSET + 20;
            default -> ONSET + 12;
        };
    }

    /** The requests of a run that ends at {@code end}, in the order in which they are sent. */
    List<Exchange> exchanges(long seed, double end) {
        Load load = new Load(new SplittableRandom(seed), end, new ArrayList<>());
        send(load);
        load.exchanges.sort(Comparator.comparingDouble(exchange -> exchange.sent));
        return load.exchanges;
    }

    private static ToDoubleFunction<RandomGenerator> around(double mean) {
        return random -> mean * Math.exp(SIGMA * (random.nextGaussian() - SIGMA / 2));
    }

    private static Predicate<Exchange> route(String route) {
        return exchange -> exchange.route.equals(route);
    }

    /** One route goes from half of what the threads can do to three times that capacity, beside a quiet one. */
    private static void saturate(Load load, int threads) {
        load.before("/a", 0.5 * threads / Scenario.MEAN_WORK, THREAD, WORK);
        load.during("/a", "", 3 * threads / Scenario.MEAN_WORK, THREAD, WORK);
        load.always("/b", "", 2, THREAD, WORK);
    }

    private static void overloadPool(Load load) {
        load.before("/a", 0.5 * POOL_RATE, POOL, WORK);
        load.during("/a", "", 3 * POOL_RATE, POOL, WORK);
    }

    private static List<Figure> bystanders(Result result, double target) {
        return List.of(
                Figure.atLeast(
                        "the other routes answered", result.inTime(route("/a").negate()), target),
                Figure.atLeast("pool used", result.goodput(POOL, CONNECTIONS), 0.9));
    }

    private static void flood(Load load, ToDoubleFunction<RandomGenerator> work) {
        double small = POOL_RATE / 8;
        load.always("/a", "small-1", small, POOL, WORK);
        load.always("/a", "small-2", small, POOL, WORK);
        load.during("/a", "large", 32 * small, POOL, work);
    }

    private static List<Figure> fairness(Result result) {
        return List.of(
                Figure.atLeast("small tenants answered", result.inTime(each -> each.tenant.startsWith("small")), 0.98),
                Figure.atLeast("pool used", result.goodput(POOL, CONNECTIONS), 0.9));
    }

    /** Sends requests at random times. Rates are for each second. */
    record Load(RandomGenerator random, double end, List<Exchange> exchanges) {

        void before(String route, double rate, Exchange.Use use, ToDoubleFunction<RandomGenerator> work) {
            send(route, "", rate, use, work, 0, ONSET);
        }

        void during(
                String route, String tenant, double rate, Exchange.Use use, ToDoubleFunction<RandomGenerator> work) {
            send(route, tenant, rate, use, work, ONSET, end);
        }

        void always(
                String route, String tenant, double rate, Exchange.Use use, ToDoubleFunction<RandomGenerator> work) {
            send(route, tenant, rate, use, work, 0, end);
        }

        void send(
                String route,
                String tenant,
                double rate,
                Exchange.Use use,
                ToDoubleFunction<RandomGenerator> work,
                double from,
                double to) {
            for (double at = from + random.nextExponential() / rate; at < to; at += random.nextExponential() / rate) {
                exchanges.add(new Exchange(route, tenant, use, at, work.applyAsDouble(random)));
            }
        }
    }

    /** The requests of one run which are judged between two times. */
    record Result(List<Exchange> exchanges, double from, double end) {

        double refused(Predicate<Exchange> which) {
            return share(which.and(each -> each.sent >= from), each -> each.refused);
        }

        double refusedFromTheStart() {
            return share(each -> true, each -> each.refused);
        }

        double inTime(Predicate<Exchange> which) {
            return share(which.and(each -> each.sent >= from), Exchange::isInTime);
        }

        /** The share of so many workers' time that went into requests that were answered in time. */
        double goodput(Exchange.Use use, int workers) {
            double work = exchanges.stream()
                    .filter(each -> each.use == use && each.isInTime() && each.answered >= from && each.answered < end)
                    .mapToDouble(each -> each.work)
                    .sum();
            return work / (workers * (end - from));
        }

        private double share(Predicate<Exchange> among, Predicate<Exchange> which) {
            return exchanges.stream().filter(among.and(which)).count()
                    / (double) exchanges.stream().filter(among).count();
        }
    }

    /** A share from 0 to 1, and its target. */
    record Figure(String name, double value, boolean ceiling, double target) {

        static Figure under(String name, double value, double target) {
            return new Figure(name, value, true, target);
        }

        static Figure atLeast(String name, double value, double target) {
            return new Figure(name, value, false, target);
        }

        boolean isMet() {
            return ceiling ? value < target : value >= target;
        }

        Figure worse(Figure other) {
            return (ceiling ? other.value > value : other.value < value) ? other : this;
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%s %.2f%%", name, 100 * value);
        }
    }
}
