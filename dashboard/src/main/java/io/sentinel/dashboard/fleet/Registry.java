package io.sentinel.dashboard.fleet;

import io.sentinel.dashboard.DashboardProperties;
import io.sentinel.dashboard.storage.Database;
import io.sentinel.dashboard.storage.Database.Turn;
import io.sentinel.dashboard.storage.Texts;
import io.sentinel.transport.wire.Details;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.json.JsonMapper;

/** Admits applications and instances within the limits, and forgets those that have gone. */
@Service
public class Registry {

    /** As long as an instance's metrics are kept. */
    private static final Duration REMEMBERED = Duration.ofDays(7);

    private final JdbcClient jdbc;
    private final Database database;
    private final JsonMapper json;
    private final Clock clock;
    private final DashboardProperties.Limits limits;

    Registry(JdbcClient jdbc, Database database, JsonMapper json, Clock clock, DashboardProperties properties) {
        this.jdbc = jdbc;
        this.database = database;
        this.json = json;
        this.clock = clock;
        this.limits = properties.limits();
    }

    public Optional<Long> findApp(String app) {
        return jdbc.sql("select id from app where name = ?")
                .param(Texts.requireName("app", app))
                .query(Long.class)
                .optional();
    }

    public Optional<Member> find(String app, String instance) {
        return jdbc.sql(
                        "select i.app_id, i.id from app a join instance i on i.app_id = a.id where a.name = ? and i.name = ?")
                .params(Texts.requireName("app", app), Texts.requireName("the instance's id", instance))
                .query((row, n) -> new Member(row.getLong(1), row.getLong(2)))
                .optional();
    }

    /** The application's key. It is added if it is new, and cannot be forgotten before the transaction ends. */
    public long admitApp(String app) {
        return database.inTurn(
                Turn.FLEET,
                () -> findApp(app).orElseGet(() -> {
                    if (count("app") >= limits.apps()) {
                        throw full("apps", limits.apps());
                    }
                    jdbc.sql("insert into app (name) values (?)").param(app).update();
                    return findApp(app).orElseThrow();
                }));
    }

    /** Records a sign of life. At the limit, a new instance takes the place of the one that is silent longest. */
    public Member seen(String app, String instance, InstanceState state) {
        database.requireRoom();
        String text = json.writeValueAsString(state);
        long now = clock.instant().getEpochSecond();
        Optional<Member> known = find(app, instance);
        if (known.isPresent()
                && jdbc.sql("update instance set last_seen = ?, state = ? where id = ?")
                                .params(now, text, known.get().instanceId())
                                .update()
                        == 1) {
            return known.get();
        }
        return database.inTurn(
                Turn.FLEET,
                () -> find(app, instance).orElseGet(() -> {
                    long appId = admitApp(app);
                    if (count("instance") >= limits.instances()) {
                        makeRoom(now);
                    }
                    jdbc.sql("insert into instance (app_id, name, last_seen, state) values (?, ?, ?, ?)")
                            .params(appId, instance, now, text)
                            .update();
                    return find(app, instance).orElseThrow();
                }));
    }

    private void makeRoom(long now) {
        int removed = jdbc.sql(
                        "delete from instance where id in (select id from instance where last_seen < ? order by last_seen limit 1)")
                .param(now - Fleet.SILENCE.toSeconds())
                .update();
        if (removed == 0) {
            throw full("instances", limits.instances());
        }
    }

    public Optional<InstanceState> state(Member member) {
        return jdbc.sql("select state from instance where id = ?")
                .param(member.instanceId())
                .query((row, n) -> json.readValue(row.getString(1), InstanceState.class))
                .optional();
    }

    /** Changes an instance's state without taking that as a sign of life. */
    public void update(Member member, InstanceState state) {
        jdbc.sql("update instance set state = ? where id = ?")
                .params(json.writeValueAsString(state), member.instanceId())
                .update();
    }

    /** Makes one of the dashboards on this database the only one that calls the instance. */
    public void claim(Member member, String dashboard) {
        jdbc.sql("update instance set visitor = ? where id = ?")
                .params(dashboard, member.instanceId())
                .update();
    }

    /** The healthy instances that a dashboard has claimed. */
    public Map<Member, InstanceState> claimedBy(String dashboard) {
        Map<Member, InstanceState> claimed = new HashMap<>();
        jdbc.sql("select app_id, id, state from instance where visitor = ? and last_seen >= ?")
                .params(dashboard, clock.instant().minus(Fleet.SILENCE).getEpochSecond())
                .query(row -> {
                    claimed.put(
                            new Member(row.getLong(1), row.getLong(2)),
                            json.readValue(row.getString(3), InstanceState.class));
                });
        // An instance that has moved to our library under the same id is no longer called.
        claimed.values().removeIf(state -> !state.alibaba());
        return claimed;
    }

    /** Replaces what is known about an instance's insides. */
    public void describe(Member member, Details details) {
        Object[] values = {
            json.writeValueAsString(details.tree()),
            json.writeValueAsString(details.breakers()),
            json.writeValueAsString(details.rules()),
            member.instanceId()
        };
        if (jdbc.sql("update instance_details set tree = ?, breakers = ?, rules = ? where instance_id = ?")
                        .params(values)
                        .update()
                == 0) {
            jdbc.sql(
                            "insert into instance_details (tree, breakers, rules, instance_id) values (?, ?, ?, ?) on conflict do nothing")
                    .params(values)
                    .update();
        }
    }

    /** Removes an instance from the lists, and its application if that has no rules and no traffic left. A live one comes back. */
    public void forget(String app, String instance) {
        find(app, instance).ifPresent(member -> forgetWhere("id = ?", member.instanceId()));
    }

    @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
    public void forgetLongSilent() {
        forgetWhere("last_seen < ?", clock.instant().minus(REMEMBERED).getEpochSecond());
    }

    private void forgetWhere(String condition, long value) {
        database.inTurn(Turn.FLEET, () -> {
            jdbc.sql("delete from instance where " + condition).param(value).update();
            return jdbc.sql("delete from app where version = 0 and id not in (select app_id from instance)"
                            + " and id not in (select app_id from resource)")
                    .update();
        });
    }

    private long count(String table) {
        return jdbc.sql("select count(*) from " + table).query(Long.class).single();
    }

    private static ResponseStatusException full(String limit, int value) {
        return new ResponseStatusException(
                HttpStatus.CONFLICT, "The dashboard is full: sentinel.dashboard.limits." + limit + " is " + value);
    }
}
