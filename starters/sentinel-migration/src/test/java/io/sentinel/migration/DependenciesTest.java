package io.sentinel.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** POMs against a small repository of stand-ins. The application in {@code src/it} has the real artifacts. */
class DependenciesTest {

    private static final String VERSION = DependencyList.VERSIONS.get("io.sentinel:sentinel-bom");
    private static final String STARTER = "com.alibaba.cloud:spring-cloud-starter-alibaba-sentinel:1";
    private static final String CORE = "com.alibaba.csp:sentinel-core:1";
    private static final String WEAVER = "org.aspectj:aspectjweaver:8";
    private static final String OUR_STARTER = "io.sentinel:sentinel-spring-boot-starter";
    private static final String OUR_BOM = "io.sentinel:sentinel-bom:" + VERSION + ":import";

    @TempDir
    static Path repository;

    @BeforeAll
    static void publishStandIns() throws IOException {
        for (String artifact : List.of(
                CORE,
                "com.alibaba:fastjson:7",
                WEAVER,
                "org.springframework.boot:spring-boot:3.5.0",
                "com.alibaba.cloud:spring-cloud-starter-alibaba-nacos-discovery:1",
                "com.alibaba.nacos:nacos-client:1")) {
            publish(artifact, "");
        }
        publish(STARTER, dependencies(CORE, "com.alibaba:fastjson:7", WEAVER));
        publish("example:in-house:1", dependencies(CORE));
        publish("example:nacos-bom:1", managed("com.alibaba.nacos:nacos-client:1"));
        publish("com.alibaba.cloud:spring-cloud-alibaba-dependencies:1", managed(STARTER, CORE));
        for (Map.Entry<String, String> client : DependencyList.VERSIONS.entrySet()) {
            publish(client.getKey() + ":" + client.getValue(), "");
        }
        List<String> ours = Table.read("dependencies.txt").stream()
                .flatMap(row -> row.stream().skip(1).limit(2))
                .flatMap(cell -> Stream.of(cell.split(" ")))
                .filter(name -> name.startsWith("sentinel-"))
                .distinct()
                .map(name -> "io.sentinel:" + name + ":" + VERSION)
                .toList();
        for (String artifact : ours) {
            publish(artifact, "");
        }
        publish("io.sentinel:sentinel-bom:" + VERSION, managed(ours.toArray(String[]::new)));
    }

    private static void publish(String coordinates, String body) throws IOException {
        String[] parts = coordinates.split(":", -1);
        Path directory = Files.createDirectories(
                repository.resolve(parts[0].replace('.', '/') + "/" + parts[1] + "/" + parts[2]));
        Files.writeString(directory.resolve(parts[1] + "-" + parts[2] + ".pom"), pom(coordinates, body));
        Files.writeString(directory.resolve(parts[1] + "-" + parts[2] + ".jar"), "not empty");
    }

    private static String pom(String coordinates, String body) {
        return element("project", "<modelVersion>4.0.0</modelVersion>\n" + fields(coordinates) + body);
    }

    private static String element(String name, String content) {
        return "<" + name + ">\n" + content.indent(2) + "</" + name + ">\n";
    }

    /** From {@code group:artifact[:version[:scope]]}. */
    private static String fields(String coordinates) {
        List<String> names = List.of("groupId", "artifactId", "version", "scope");
        String[] values = coordinates.split(":", -1);
        StringBuilder xml = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            if (!values[i].isEmpty()) {
                xml.append(values[i].equals("import") ? "<type>pom</type>\n" : "");
                xml.append("<%s>%s</%s>\n".formatted(names.get(i), values[i], names.get(i)));
            }
        }
        return xml.toString();
    }

    /** Each is coordinates or a comment. */
    private static String dependencies(String... each) {
        return element(
                "dependencies",
                Stream.of(each)
                        .map(one -> one.startsWith("<!--") ? one + "\n" : element("dependency", fields(one)))
                        .collect(Collectors.joining()));
    }

    private static String managed(String... each) {
        return element("dependencyManagement", dependencies(each));
    }

    private static String app(String body) {
        return pom("example:app:1", body);
    }

    private static String module(String name, String body) {
        return pom("example:" + name + ":1", element("parent", fields("example:app:1")) + body);
    }

    private static String migrated(String pom) {
        return new Project(Map.of("pom.xml", pom), repository).migrated().file("pom.xml");
    }

    @ParameterizedTest(name = "{0}, with Spring Boot: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            cloud:spring-cloud-alibaba-sentinel-gateway    | false | sentinel-spring-boot-starter       |
            cloud:spring-cloud-alibaba-sentinel-datasource | false | sentinel-spring-boot-starter       |
            cloud:spring-cloud-circuitbreaker-sentinel     | false | sentinel-spring-boot-starter       |
            csp:sentinel-parameter-flow-control            | true  | sentinel-core                      |
            csp:sentinel-transport-simple-http             | false | sentinel-transport                 |
            csp:sentinel-annotation-aspectj                | true  | sentinel-spring-boot-starter       |
            csp:sentinel-annotation-aspectj                | false | sentinel-spring                    | @EnableSentinelResource
            csp:sentinel-apache-dubbo3-adapter             | false | sentinel-dubbo                     |
            csp:sentinel-datasource-nacos                  | true  | sentinel-nacos-spring-boot-starter |
            csp:sentinel-datasource-nacos                  | false | sentinel-datasource nacos-client   |
            csp:sentinel-datasource-redis                  | false | sentinel-redis lettuce-core        |
            csp:sentinel-datasource-zookeeper              | true  | sentinel-datasource zookeeper      |
            csp:sentinel-datasource-apollo                 | true  | sentinel-datasource apollo-client  |
            csp:sentinel-cluster-client-default            | true  | sentinel-redis-spring-boot-starter | Name a Redis
            csp:sentinel-okhttp-adapter                    | false | sentinel-core                      | has no counterpart
            """)
    void swapsEachKindOfArtifact(String theirs, boolean boot, String ours, String note) throws IOException {
        String artifact = "com.alibaba." + theirs + ":1";
        publish(artifact, dependencies(CORE));

        String pom = migrated(app(
                boot ? dependencies("org.springframework.boot:spring-boot:3.5.0", artifact) : dependencies(artifact)));

        assertThat(Pattern.compile("<artifactId>(?!app<|sentinel-bom<|spring-boot<)(.*)<")
                        .matcher(pom)
                        .results()
                        .map(match -> match.group(1)))
                .containsExactly(ours.split(" "));
        if (note == null) {
            assertThat(pom).doesNotContain("TODO");
        } else {
            assertThat(pom).containsPattern("<!-- TODO Sentinel: com.alibaba." + theirs + " .*" + note);
        }
    }

    @Test
    void leavesOneDependencyForManyAndTheRestOfSpringCloudAlibaba() {
        String theirBom = "com.alibaba.cloud:spring-cloud-alibaba-dependencies:1:import";
        String discovery = "com.alibaba.cloud:spring-cloud-starter-alibaba-nacos-discovery:1";

        assertThat(migrated(app(managed(theirBom)
                        + dependencies(
                                "<!-- Sentinel's core -->",
                                "com.alibaba.csp:sentinel-core",
                                discovery,
                                "<!-- Limits -->",
                                "com.alibaba.cloud:spring-cloud-starter-alibaba-sentinel",
                                STARTER + ":test"))))
                .isEqualTo(app(managed(theirBom, OUR_BOM) + dependencies(discovery, "<!-- Limits -->", OUR_STARTER)));
    }

    @Test
    void keepsScopesAndAddsNothingThatIsDeclared() {
        assertThat(migrated(app(dependencies(CORE, STARTER + ":test"))))
                .isEqualTo(app(managed(OUR_BOM) + dependencies("io.sentinel:sentinel-core", OUR_STARTER + "::test")));
        assertThat(migrated(app(managed(OUR_BOM) + dependencies(STARTER, OUR_STARTER))))
                .isEqualTo(app(managed(OUR_BOM) + dependencies(OUR_STARTER)));
    }

    @Test
    void givesAClientAVersionOnlyWhereTheProjectManagesNone() throws IOException {
        String source = "com.alibaba.csp:sentinel-datasource-nacos:1";
        publish(source, dependencies(CORE));
        String client = "com.alibaba.nacos:nacos-client";

        assertThat(migrated(app(dependencies(source))))
                .contains(dependencies(
                                "io.sentinel:sentinel-datasource", client + ":" + DependencyList.VERSIONS.get(client))
                        .indent(2));
        assertThat(migrated(app(managed("example:nacos-bom:1:import") + dependencies(source))))
                .contains(
                        dependencies("io.sentinel:sentinel-datasource", client).indent(2));
    }

    @Test
    void movesAWholeBuildWithItsPropertiesAndProfiles() {
        String head = "<packaging>pom</packaging>\n" + element("modules", "<module>a</module>\n<module>b</module>");
        String kept = "<sentinel.port>8719</sentinel.port>\n";
        String profile = "<id>guarded</id>\n";
        Project after = new Project(
                        Map.of(
                                "pom.xml",
                                app(head
                                        + element("properties", "<sentinel.version>1</sentinel.version>\n" + kept)
                                        + managed("com.alibaba.csp:sentinel-core:${sentinel.version}")),
                                "a/pom.xml",
                                module("a", dependencies("com.alibaba.csp:sentinel-core")),
                                "b/pom.xml",
                                module("b", element("profiles", element("profile", profile + dependencies(STARTER))))),
                        repository)
                .migrated();

        assertThat(after.file("pom.xml")).isEqualTo(app(head + element("properties", kept) + managed(OUR_BOM)));
        assertThat(after.file("a/pom.xml")).isEqualTo(module("a", dependencies("io.sentinel:sentinel-core")));
        assertThat(after.file("b/pom.xml"))
                .isEqualTo(module("b", element("profiles", element("profile", profile + dependencies(OUR_STARTER)))));
    }

    @Test
    void keepsALibraryThatCameWithAlibabasIfTheSourcesImportIt() {
        Map<String, String> files = Map.of(
                "pom.xml", app(dependencies(STARTER)), "A.java", "import com.alibaba.fastjson.JSON;\nclass A {}\n");

        assertThat(new Project(files, repository).migrated().file("pom.xml"))
                .isEqualTo(app(managed(OUR_BOM) + dependencies(OUR_STARTER, "com.alibaba:fastjson:7")));
    }

    private static Project build(String parent, Map<String, String> modules, String... importing) {
        Map<String, String> files = new HashMap<>();
        String names = modules.keySet().stream()
                .map(name -> "<module>" + name + "</module>\n")
                .collect(Collectors.joining());
        files.put("pom.xml", app("<packaging>pom</packaging>\n" + element("modules", names) + parent));
        modules.forEach((name, body) -> files.put(name + "/pom.xml", module(name, body)));
        for (String name : importing) {
            files.put(
                    name + "/src/main/java/Audit.java",
                    "package " + name + ";\nimport org.aspectj.lang.annotation.Aspect;\nclass Audit {}\n");
        }
        return new Project(files, repository).migrated();
    }

    @Test
    void addsNoLibraryToModulesThatDoNotImportIt() {
        Project after = build(
                "",
                Map.of(
                        "audit", dependencies(WEAVER),
                        "orders", dependencies(STARTER, "example:audit:1"),
                        "edge", dependencies(STARTER)),
                "audit");

        assertThat(after.file("audit/pom.xml")).isEqualTo(module("audit", dependencies(WEAVER)));
        assertThat(after.file("orders/pom.xml"))
                .isEqualTo(module("orders", dependencies(OUR_STARTER, "example:audit:1")));
        assertThat(after.file("edge/pom.xml")).isEqualTo(module("edge", dependencies(OUR_STARTER)));
    }

    @Test
    void addsALibraryWhereItIsImportedIfItCameThroughAnotherModuleOrTheParent() {
        Project sibling =
                build("", Map.of("common", dependencies(STARTER), "audit", dependencies("example:common:1")), "audit");
        Project parent = build(dependencies(STARTER), Map.of("audit", "", "orders", ""), "audit");

        assertThat(sibling.file("common/pom.xml")).isEqualTo(module("common", dependencies(OUR_STARTER)));
        assertThat(sibling.file("audit/pom.xml")).isEqualTo(module("audit", dependencies("example:common:1", WEAVER)));
        assertThat(parent.file("pom.xml") + parent.file("orders/pom.xml")).doesNotContain("aspectj");
        assertThat(parent.file("audit/pom.xml")).isEqualTo(module("audit", dependencies(WEAVER)));
    }

    @Test
    void keepsALibraryForAModuleThatLeavesItToItsUsers() {
        Project after = build(
                "",
                Map.of(
                        "audit", dependencies(STARTER + ":provided"),
                        "orders", dependencies(STARTER, "example:audit:1")),
                "audit");

        assertThat(after.file("audit/pom.xml"))
                .isEqualTo(module("audit", dependencies(OUR_STARTER + "::provided", WEAVER + ":provided")));
        assertThat(after.file("orders/pom.xml"))
                .isEqualTo(module("orders", dependencies(OUR_STARTER, "example:audit:1", WEAVER)));
    }

    @ParameterizedTest
    @CsvSource({"2.7.18, true", "3.0.0, true", "3.1.12, true", "3.2.0, false", "3.10.0, false", "4.0.0, false"})
    void saysWhichSpringBootTheStarterNeeds(String version, boolean tooOld) throws IOException {
        String boot = "org.springframework.boot:spring-boot:" + version;
        publish(boot, "");
        String note = "<!-- TODO Sentinel: Sentinel's starter needs Spring Boot 3.2 or later, and this module has "
                + version + ". Upgrade Spring Boot, or the application will not start. -->";

        assertThat(migrated(app(dependencies(boot, STARTER))))
                .isEqualTo(app(managed(OUR_BOM)
                        + (tooOld ? dependencies(boot, note, OUR_STARTER) : dependencies(boot, OUR_STARTER))));
        assertThat(migrated(app(managed(boot) + dependencies(STARTER))).contains(note))
                .isEqualTo(tooOld);
        assertThat(migrated(app(dependencies(boot, CORE)))).doesNotContain("TODO");
    }

    @Test
    void saysSoIfAlibabaComesFromOutsideTheBuild() {
        assertThat(migrated(app(dependencies("example:in-house:1"))))
                .containsOnlyOnce("<!-- TODO Sentinel: Alibaba Sentinel comes from a parent or a library");
    }

    @Test
    void keepsWindowsLineEnds() {
        assertThat(migrated(app(dependencies(STARTER)).replace("\n", "\r\n")))
                .isEqualTo(app(managed(OUR_BOM) + dependencies(OUR_STARTER)).replace("\n", "\r\n"));
    }

    @Test
    void leavesABuildWithoutAlibabaSentinelAlone() {
        String pom = app(dependencies("com.alibaba.cloud:spring-cloud-starter-alibaba-nacos-discovery:1"));

        assertThat(migrated(pom)).isEqualTo(pom);
    }
}
