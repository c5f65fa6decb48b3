/** The engine. It exports its API, and none of its {@code internal} packages. */
module io.sentinel.core {
    requires jdk.management;
    requires static org.jspecify;

    exports io.sentinel;
    exports io.sentinel.annotation;
    exports io.sentinel.block;
    exports io.sentinel.manager;
    exports io.sentinel.metric;
    exports io.sentinel.outbound;
    exports io.sentinel.property;
    exports io.sentinel.rule;
    exports io.sentinel.spi;
    exports io.sentinel.time;

    uses io.sentinel.spi.Guard;
    uses io.sentinel.spi.InitFunc;
    uses io.sentinel.spi.MetricSink;
    uses io.sentinel.spi.PermitStore;
    uses io.sentinel.spi.PriorityResolver;
    uses io.sentinel.spi.RuleSource;
    uses io.sentinel.spi.SentinelListener;
}
