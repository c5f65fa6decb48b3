package io.sentinel.dashboard.storage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.h2.jdbcx.JdbcConnectionPool;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Where requests read and write their sessions. Dashboards that share a PostgreSQL use its tables. The embedded database
 * holds up a writer while its disk is full, and every page writes its session. So with that one, requests use a copy of
 * the tables in memory, and the sessions of those who have logged in are saved from there in the background.
 */
@Component
public class SessionTables implements DisposableBean {

    private static final Log LOG = LogFactory.getLog(SessionTables.class);
    private static final HexFormat HEX = HexFormat.of();

    private final JdbcTemplate jdbc;
    private final Database database;

    /** Null unless the database is the embedded one. */
    private final @Nullable JdbcConnectionPool memory;

    private final DataSource inUse;

    /** What the embedded database holds, by primary id. */
    private Map<String, Session> saved = Map.of();

    SessionTables(DataSource dataSource, JdbcTemplate jdbc, Database database) {
        this.jdbc = jdbc;
        this.database = database;
        // The pool never closes an idle connection, so the copy lasts until the pool is disposed of.
        this.memory = database.isEmbedded()
                ? JdbcConnectionPool.create(
                        "jdbc:h2:mem:" + UUID.randomUUID()
                                + ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DB_CLOSE_ON_EXIT=FALSE;LOCK_TIMEOUT=10000",
                        "sa",
                        "")
                : null;
        this.inUse = memory == null ? dataSource : memory;
        if (memory != null) {
            jdbc.queryForList(
                            "script nopasswords nosettings table spring_session, spring_session_attributes",
                            String.class)
                    .forEach(new JdbcTemplate(memory)::execute);
            saved = loggedIn();
        }
    }

    public DataSource dataSource() {
        return inUse;
    }

    /** Writes what has changed since the last time. While the disk is full, that is left for later. */
    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    synchronized void save() {
        if (memory == null || !database.hasRoom()) {
            return;
        }
        Map<String, Session> before = saved;
        Map<String, Session> now = loggedIn();
        if (!now.equals(before)) {
            saved = database.transaction(() -> {
                before.forEach((id, session) -> {
                    if (!session.equals(now.get(id))) {
                        jdbc.update("delete from spring_session where primary_id = ?", id);
                    }
                });
                now.forEach((id, session) -> {
                    if (!session.equals(before.get(id))) {
                        insert(id, session);
                    }
                });
                return now;
            });
        }
    }

    /** In one query, so that each session is whole. */
    private Map<String, Session> loggedIn() {
        Map<String, Session> sessions = new HashMap<>();
        new JdbcTemplate(inUse).query("""
                select attribute_name, attribute_bytes, s.* from spring_session s
                join spring_session_attributes on session_primary_id = primary_id
                where principal_name is not null""", row -> {
            List<Object> columns = new ArrayList<>();
            for (int i = 3; i <= row.getMetaData().getColumnCount(); i++) {
                columns.add(row.getObject(i));
            }
            sessions.computeIfAbsent(row.getString("primary_id"), id -> new Session(columns, new HashMap<>()))
                    .attributes()
                    .put(row.getString(1), HEX.formatHex(row.getBytes(2)));
        });
        return sessions;
    }

    private void insert(String id, Session session) {
        jdbc.update(
                "insert into spring_session values (?, ?, ?, ?, ?, ?, ?)",
                session.columns().toArray());
        session.attributes()
                .forEach((name, bytes) -> jdbc.update(
                        "insert into spring_session_attributes values (?, ?, ?)", id, name, HEX.parseHex(bytes)));
    }

    @Override
    public void destroy() {
        if (memory != null) {
            try {
                save();
            } catch (RuntimeException e) {
                LOG.warn("The latest logins and logouts were not saved: " + e);
            } finally {
                memory.dispose();
            }
        }
    }

    /** The attributes are in hexadecimal, so that they compare by value. */
    private record Session(List<Object> columns, Map<String, String> attributes) {}
}
