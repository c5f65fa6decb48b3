package io.sentinel.datasource.nacos;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;

/** {@link ClientLogs} for Logback. */
final class LogbackFilter extends TurboFilter {

    /** It must be first, because the client adds a filter that accepts its lines and so keeps them from any other. */
    static void addTo(ILoggerFactory loggers) {
        List<TurboFilter> filters = ((LoggerContext) loggers).getTurboFilterList();
        if (filters.stream().limit(1).noneMatch(LogbackFilter.class::isInstance)) {
            LogbackFilter first = new LogbackFilter();
            first.start();
            filters.add(0, first);
            filters.removeIf(filter -> filter instanceof LogbackFilter && !filter.equals(first));
        }
    }

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            @Nullable Object @Nullable [] arguments,
            @Nullable Throwable thrown) {
        return ClientLogs.redact(logger.getName(), format, arguments) ? FilterReply.NEUTRAL : FilterReply.DENY;
    }
}
