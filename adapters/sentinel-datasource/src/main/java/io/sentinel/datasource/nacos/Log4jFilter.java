package io.sentinel.datasource.nacos;

import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.logging.log4j.core.filter.CompositeFilter;
import org.jspecify.annotations.Nullable;

/** {@link ClientLogs} for Log4j 2. */
final class Log4jFilter extends AbstractFilter {

    static void add() {
        addTo((LoggerContext) LogManager.getContext(false));
    }

    static void addTo(LoggerContext context) {
        Configuration configuration = context.getConfiguration();
        Filter present = configuration.getFilter();
        Stream<Filter> filters = present instanceof CompositeFilter many
                ? Stream.of(many.getFiltersArray())
                : Stream.ofNullable(present);
        if (filters.noneMatch(Log4jFilter.class::isInstance)) {
            Log4jFilter filter = new Log4jFilter();
            filter.start();
            configuration.addFilter(filter);
        }
    }

    @Override
    public Result filter(
            Logger logger,
            Level level,
            @Nullable Marker marker,
            @Nullable String format,
            @Nullable Object @Nullable ... arguments) {
        return ClientLogs.redact(logger.getName(), format, arguments) ? Result.NEUTRAL : Result.DENY;
    }

    @Override
    public Result filter(
            Logger logger, Level level, @Nullable Marker marker, @Nullable Object message, @Nullable Throwable thrown) {
        return message instanceof String text && !ClientLogs.redact(logger.getName(), text, null)
                ? Result.DENY
                : Result.NEUTRAL;
    }
}
