package io.sentinel.benchmarks.overload.graph;

/** Who runs a case, with how many replicas of each service, and on which random numbers. */
record Trial(Contender contender, int replicas, long seed) {}
