package io.sentinel.benchmarks.overload.graph;

import java.util.List;
import java.util.function.Function;

/** Something that happens to the shop. It plays a trial and returns its figures, the one to chart first. */
record Case(String key, String title, Function<Trial, List<Figure>> play) {}
