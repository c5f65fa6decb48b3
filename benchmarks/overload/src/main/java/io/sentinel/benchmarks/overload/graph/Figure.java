package io.sentinel.benchmarks.overload.graph;

import java.util.Locale;

/** One measurement of a case, and the range in which it must be. */
record Figure(String name, double value, double least, double most, Unit unit) {

    enum Unit {
        SHARE,
        RATIO,
        COUNT
    }

    static Figure atLeast(String name, double share, double least) {
        return new Figure(name, share, least, Double.MAX_VALUE, Unit.SHARE);
    }

    static Figure atMost(String name, double share, double most) {
        return new Figure(name, share, -Double.MAX_VALUE, most, Unit.SHARE);
    }

    static Figure none(String name, long count) {
        return new Figure(name, (double) count, -Double.MAX_VALUE, 0, Unit.COUNT);
    }

    boolean holds() {
        return margin() >= 0;
    }

    /** How far it is on the right side of its target. */
    double margin() {
        return Math.min(value - least, most - value);
    }

    @Override
    public String toString() {
        String shown = switch (unit) {
            case SHARE -> String.format(Locale.ROOT, "%.2f%%", 100 * value);
            case RATIO -> String.format(Locale.ROOT, "%.2f", value);
            case COUNT -> String.valueOf((long) value);
        };
        return name + " " + shown + (holds() ? "" : " (missed)");
    }
}
