package io.sentinel.dashboard.rules;

import io.sentinel.dashboard.fleet.Registry;
import io.sentinel.dashboard.storage.Database;
import io.sentinel.dashboard.storage.Texts;
import io.sentinel.datasource.RuleCodec;
import io.sentinel.datasource.RuleDocument;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.Rule;
import io.sentinel.rule.RuleType;
import io.sentinel.transport.wire.Position;
import io.sentinel.transport.wire.Protocol;
import io.sentinel.transport.wire.RuleUpdate;
import io.sentinel.transport.wire.WireRules;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;

/** Reads and saves rules. A save is on disk when it returns, and no version is ever changed or removed. */
@Service
public class RuleStore {

    private static final int MAX_NOTE_LENGTH = 500;

    private final JdbcClient jdbc;
    private final Database database;
    private final Registry registry;
    private final Clock clock;

    RuleStore(JdbcClient jdbc, Database database, Registry registry, Clock clock) {
        this.jdbc = jdbc;
        this.database = database;
        this.registry = registry;
        this.clock = clock;
    }

    /** The current rules; none for an unknown application. */
    public <R extends Rule> SavedRules<R> get(String app, RuleType<R> type) {
        return at(app, type, Long.MAX_VALUE);
    }

    /** The rules as they were when the application was at a version. */
    public <R extends Rule> SavedRules<R> at(String app, RuleType<R> type, long version) {
        return latest(app, type, 0, version)
                .map(row -> new SavedRules<>(type, row.version(), Documents.stored(type, row.document())))
                .orElseGet(() -> new SavedRules<>(type, 0, List.of()));
    }

    /**
     * Replaces the rules of one type. The application need not have reported yet. Saving what is already there makes no
     * new version.
     *
     * @throws InvalidRulesException if any rule has a fault
     * @throws RuleConflictException if the edit is based on another version than the current one
     */
    public <R extends Rule> SavedRules<R> save(String app, RuleType<R> type, List<R> rules, Edit edit) {
        String document = WireRules.write(rules);
        if (document.getBytes(StandardCharsets.UTF_8).length > Protocol.MAX_BODY_BYTES) {
            throw new InvalidRulesException(List.of(type + ": the rules take more than 4 MB as a document; use fewer"));
        }
        // Read as the applications will read it.
        List<R> checked =
                RuleCodec.read(type, type.key(), document, RuleFormat.JSON).orThrow();
        return database.durably(() -> {
            // This also takes the fleet's turn, so saves are in order over all dashboards.
            long appId = registry.admitApp(app);
            Optional<Row> current = latest(app, type, 0, Long.MAX_VALUE);
            long currentVersion = current.map(Row::version).orElse(0L);
            Long basedOn = edit.basedOn();
            if (basedOn != null && basedOn != currentVersion) {
                throw new RuleConflictException(basedOn, currentVersion);
            }
            if (current.filter(row -> holds(row, type, checked)).isPresent()) {
                return new SavedRules<>(type, currentVersion, checked);
            }
            jdbc.sql("update app set version = version + 1 where id = ?")
                    .param(appId)
                    .update();
            long version = position(app).version();
            jdbc.sql("insert into rule_change values (?, ?, ?, ?, ?, ?, ?)")
                    .params(
                            appId,
                            type.key(),
                            version,
                            document,
                            edit.author(),
                            Texts.storable(edit.note(), MAX_NOTE_LENGTH),
                            clock.instant().getEpochSecond())
                    .update();
            return new SavedRules<>(type, version, checked);
        });
    }

    /** Compares rules and not text, as an earlier release may have written the same rules in another form. */
    private static <R extends Rule> boolean holds(Row row, RuleType<R> type, List<R> rules) {
        RuleDocument<R> stored = RuleCodec.read(type, type.key(), row.document(), RuleFormat.JSON);
        return stored.faults().isEmpty() && stored.validRules().equals(rules);
    }

    /** Saves, as a new version, the rules of one type as they were at an earlier one. To undo change n, give n - 1. */
    public <R extends Rule> SavedRules<R> rollBack(String app, RuleType<R> type, long toVersion, Edit edit) {
        if (toVersion < 0 || toVersion > position(app).version()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no version " + toVersion);
        }
        String note = edit.note().isBlank() ? "Rolled back to version " + toVersion : edit.note();
        return save(app, type, at(app, type, toVersion).rules(), new Edit(edit.author(), edit.basedOn(), note));
    }

    public Position position(String app) {
        long version = jdbc.sql("select version from app where name = ?")
                .param(Texts.requireName("app", app))
                .query(Long.class)
                .optional()
                .orElse(0L);
        return new Position(database.identity(), version);
    }

    /** The position of every application that has saved rules. */
    public Map<String, Position> positions() {
        Map<String, Position> positions = new HashMap<>();
        jdbc.sql("select name, version from app where version > 0").query(row -> {
            positions.put(row.getString(1), new Position(database.identity(), row.getLong(2)));
        });
        return positions;
    }

    /** What an instance at a position needs; nothing if that position is not in this database's history. */
    public RuleUpdate since(String app, Position after) {
        Position current = position(app);
        Map<String, String> documents = new LinkedHashMap<>();
        if (current.continues(after)) {
            for (RuleType<?> type : RuleType.values()) {
                latest(app, type, after.version(), current.version())
                        .ifPresent(row -> documents.put(type.key(), row.document()));
            }
        }
        return new RuleUpdate(current, documents);
    }

    private Optional<Row> latest(String app, RuleType<?> type, long after, long upTo) {
        return registry.findApp(app)
                .flatMap(appId -> jdbc.sql("""
                        select version, document from rule_change where app_id = :app and rule_type = :type and version = (
                            select max(version) from rule_change
                            where app_id = :app and rule_type = :type and version > :after and version <= :upTo)""")
                        .params(Map.of("app", appId, "type", type.key(), "after", after, "upTo", upTo))
                        .query((row, n) -> new Row(row.getLong(1), row.getString(2)))
                        .optional());
    }

    private record Row(long version, String document) {}
}
