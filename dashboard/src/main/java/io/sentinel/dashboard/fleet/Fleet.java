package io.sentinel.dashboard.fleet;

import io.sentinel.dashboard.storage.Database;
import io.sentinel.dashboard.storage.Texts;
import io.sentinel.transport.wire.Applied;
import io.sentinel.transport.wire.Details;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import tools.jackson.databind.json.JsonMapper;

/** Who is there, and what they have said about themselves. Wherever an instance is null, all healthy ones are meant. */
@Service
public class Fleet {

    /** An instance is unhealthy after this long without a word. Alibaba's client sends one every ten seconds. */
    public static final Duration SILENCE = Duration.ofSeconds(30);

    /** Instances mostly agree, so this many different answers are enough to show an application. */
    private static final int MAX_VARIANTS = 20;

    private static final String APPS =
            "select a.name, a.version, i.name, i.last_seen, i.state from app a left join instance i on i.app_id = a.id";

    private final JdbcClient jdbc;
    private final Database database;
    private final JsonMapper json;
    private final Clock clock;

    Fleet(JdbcClient jdbc, Database database, JsonMapper json, Clock clock) {
        this.jdbc = jdbc;
        this.database = database;
        this.json = json;
        this.clock = clock;
    }

    /** By name. */
    public List<App> apps() {
        return read(jdbc.sql(APPS + " order by a.name, i.name"));
    }

    public Optional<App> app(String name) {
        return read(jdbc.sql(APPS + " where a.name = ? order by i.name").param(Texts.requireName("app", name))).stream()
                .findFirst();
    }

    private List<App> read(JdbcClient.StatementSpec query) {
        Map<String, App> apps = new LinkedHashMap<>();
        query.query(row -> {
            long version = row.getLong(2);
            App app = apps.computeIfAbsent(row.getString(1), name -> new App(name, version, new ArrayList<>()));
            if (row.getString(3) != null) {
                app.instances()
                        .add(instance(
                                row.getString(3),
                                row.getLong(4),
                                json.readValue(row.getString(5), InstanceState.class),
                                version));
            }
        });
        return List.copyOf(apps.values());
    }

    private AppInstance instance(String id, long lastSeen, InstanceState state, long ruleVersion) {
        Applied applied = state.applied();
        long appliedVersion = applied.position().database().equals(database.identity())
                ? applied.position().version()
                : 0;
        return new AppInstance(
                id,
                state.address(),
                state.hostname(),
                state.version(),
                state.alibaba(),
                state.gateway(),
                Instant.ofEpochSecond(lastSeen),
                lastSeen >= healthySince(),
                appliedVersion,
                appliedVersion == ruleVersion && applied.keptTypes().isEmpty() && applied.problem() == null,
                applied.keptTypes(),
                applied.problem(),
                state.droppedSeconds());
    }

    /** The different call trees that the instances have. */
    public List<List<Details.Node>> trees(String app, @Nullable String instance) {
        return variants("tree", app, instance)
                .map(text -> List.of(json.readValue(text, Details.Node[].class)))
                .toList();
    }

    /** Every state in which some instance has some breaker. */
    public List<Details.Breaker> breakers(String app, @Nullable String instance) {
        return details("breakers", app, instance, Integer.MAX_VALUE)
                .flatMap(text -> Stream.of(json.readValue(text, Details.Breaker[].class)))
                .distinct()
                .toList();
    }

    /** The rules that the instances have loaded. */
    public List<Details.LoadedRules> loadedRules(String app, @Nullable String instance) {
        return variants("rules", app, instance)
                .flatMap(text -> Stream.of(json.readValue(text, Details.LoadedRules[].class)))
                .distinct()
                .toList();
    }

    /**
     * For each different list of loaded rules, how many instances have it. One that has not told yet has an empty list,
     * and no instance at all counts as one such. Empty if there are too many different lists to compare.
     */
    public Map<List<Details.LoadedRules>, Long> instancesByLoadedRules(String app, @Nullable String instance) {
        Map<String, Long> counts = new HashMap<>();
        jdbc.sql("select coalesce(d.rules, '[]') from app a join instance i on i.app_id = a.id"
                        + " left join instance_details d on d.instance_id = i.id where a.name = ? and "
                        + (instance == null ? "i.last_seen >= ?" : "i.name = ?"))
                .params(
                        Texts.requireName("app", app),
                        instance == null ? healthySince() : Texts.requireName("instance", instance))
                .query(row -> {
                    if (counts.size() <= MAX_VARIANTS) {
                        counts.merge(row.getString(1), 1L, Long::sum);
                    }
                });
        if (counts.isEmpty()) {
            return Map.of(List.of(), 1L);
        }
        Map<List<Details.LoadedRules>, Long> parsed = new HashMap<>();
        if (counts.size() <= MAX_VARIANTS) {
            counts.forEach((text, count) ->
                    parsed.merge(List.of(json.readValue(text, Details.LoadedRules[].class)), count, Long::sum));
        }
        return parsed;
    }

    private Stream<String> variants(String column, String app, @Nullable String instance) {
        return details(column, app, instance, MAX_VARIANTS);
    }

    private Stream<String> details(String column, String app, @Nullable String instance, int max) {
        Set<String> different = new LinkedHashSet<>();
        jdbc.sql("select d." + column + " from app a join instance i on i.app_id = a.id"
                        + " join instance_details d on d.instance_id = i.id where a.name = ? and "
                        + (instance == null ? "i.last_seen >= ?" : "i.name = ?") + " order by i.id desc")
                .params(
                        Texts.requireName("app", app),
                        instance == null ? healthySince() : Texts.requireName("instance", instance))
                .query(row -> {
                    if (different.size() < max) {
                        different.add(row.getString(1));
                    }
                });
        return different.stream();
    }

    private long healthySince() {
        return clock.instant().minus(SILENCE).getEpochSecond();
    }
}
