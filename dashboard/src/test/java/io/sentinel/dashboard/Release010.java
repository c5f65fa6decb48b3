package io.sentinel.dashboard;

import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.springframework.jdbc.core.JdbcTemplate;

/** A database as release 0.1.0 left it, with documents in the form that it wrote. */
final class Release010 {

    static final String APP = "from-0.1.0";
    static final String DATABASE = "written-by-0.1.0";

    private static final List<String> CHANGES = """
            flow [{"clusterMode":true,"controlBehavior":0,"count":10.0,"grade":1,"limitApp":"default","maxQueueingTimeMs":500,"regex":false,"resource":"订单","strategy":0,"warmUpPeriodSec":10}]
            param-flow [{"burstCount":0,"clusterMode":true,"controlBehavior":0,"count":5.0,"durationInSec":86400,"grade":1,"limitApp":"default","maxQueueingTimeMs":0,"paramFlowItemList":[],"paramIdx":0,"regex":false,"resource":"keys"}]
            gw-flow [{"burst":0,"clusterMode":true,"controlBehavior":0,"count":5.0,"grade":1,"intervalSec":1,"maxQueueingTimeoutMs":500,"resource":"route","resourceMode":0}]
            flow [{"clusterMode":true,"controlBehavior":0,"count":20.5,"grade":1,"limitApp":"default","maxQueueingTimeMs":500,"regex":false,"resource":"订单","strategy":0,"warmUpPeriodSec":10},\
            {"clusterConfig":{"acquireRefuseStrategy":0,"clientOfflineTime":2000,"fallbackToLocalWhenFail":true,"resourceTimeout":2000,"resourceTimeoutStrategy":0,"sampleCount":10,"strategy":0,"thresholdType":1,"windowIntervalMs":1000},"clusterMode":true,"controlBehavior":0,"count":30.0,"grade":1,"limitApp":"default","maxQueueingTimeMs":500,"regex":false,"resource":"total","strategy":0,"warmUpPeriodSec":10},\
            {"clusterMode":false,"controlBehavior":0,"count":40.0,"grade":1,"limitApp":"default","maxQueueingTimeMs":500,"regex":false,"resource":"\\"clusterMode\\":true","strategy":0,"warmUpPeriodSec":10}]
            """.lines().toList();

    private Release010() {}

    static void writeDatabase(DataSource database) {
        Flyway.configure().dataSource(database).target("1").load().migrate();
        JdbcTemplate jdbc = new JdbcTemplate(database);
        jdbc.update("insert into database_identity values (1, ?)", DATABASE);
        jdbc.update("insert into app (name, version) values (?, ?)", APP, CHANGES.size());
        for (int i = 0; i < CHANGES.size(); i++) {
            String[] change = CHANGES.get(i).split(" ", 2);
            jdbc.update(
                    "insert into rule_change values ((select id from app), ?, ?, ?, 'sentinel', '', 1700000000)",
                    change[0],
                    i + 1,
                    change[1]);
        }
    }
}
