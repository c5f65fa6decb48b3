package io.sentinel.autoconfigure;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.util.PatternMatchUtils.simpleMatch;

import io.sentinel.autoconfigure.KeyTables.Row;
import io.sentinel.autoconfigure.rules.DataSourceProperties;
import io.sentinel.rule.RuleType;
import java.beans.PropertyDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataProperty;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.Ordered;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ObjectUtils;

/** Keeps the configuration metadata complete, and the manual in step with it. */
class MetadataTest {

    private static final String PREFIX = "spring.cloud.sentinel.";
    private static final String PAGE = "properties.md";
    private static final String OPENFEIGNS_OWN = "spring.cloud.openfeign.circuitbreaker.enabled";

    private final Map<String, ConfigurationMetadataProperty> keys = new TreeMap<>();

    @BeforeEach
    void readMetadata() throws IOException {
        ConfigurationMetadataRepositoryJsonBuilder metadata = ConfigurationMetadataRepositoryJsonBuilder.create();
        for (Resource file : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            if (file.getURL().getPath().contains("/sentinel-spring-boot-")) {
                try (InputStream in = file.getInputStream()) {
                    metadata.withJsonResource(in);
                }
            }
        }
        keys.putAll(metadata.build().getAllProperties());
        assertThat(keys).containsKeys(PREFIX + "enabled", PREFIX + "log.dir");
    }

    @Test
    void everyKeyHasATypeAndADescription() {
        assertThat(keys.values()).allSatisfy(key -> {
            assertThat(key.getType()).as(key.getId()).isNotBlank();
            assertThat(key.getDescription()).as(key.getId()).isNotBlank();
        });
    }

    @Test
    void thePropertiesPageAndThePagesThatItListsHaveEveryKeyAndNoOther() throws IOException {
        assertThat(documentedKeys().keySet()).containsExactlyInAnyOrderElementsOf(keys.keySet());
    }

    @Test
    void thePropertiesPageSendsEachKeyToThePageThatHasIt() throws IOException {
        for (Row entry : index()) {
            List<String> onPage =
                    documentedOn(pageOf(entry)).map(Map.Entry::getKey).toList();
            String[] patterns = entry.keys().stream()
                    .flatMap(pattern -> Stream.of(pattern, PREFIX + pattern))
                    .toArray(String[]::new);

            assertThat(onPage).as(pageOf(entry)).allMatch(key -> simpleMatch(patterns, key));
            assertThat(entry.keys())
                    .as(pageOf(entry))
                    .allMatch(pattern -> onPage.stream()
                            .anyMatch(key -> simpleMatch(new String[] {pattern, PREFIX + pattern}, key)));
        }
    }

    @Test
    void documentedDefaultsAreThoseOfTheMetadata() throws IOException {
        Map<String, List<Row>> documented = documentedKeys();

        assertThat(keys.keySet())
                .allSatisfy(key -> documented
                        .getOrDefault(key, List.of())
                        .forEach(row -> assertDefault(row, keys.get(key).getDefaultValue())));
    }

    /** The metadata ends at the map of data sources, so their keys come from the classes that it names. */
    @Test
    void eachStoreHasTheKeysAndDefaultsOfItsTables() throws IOException {
        for (RecordComponent kind : DataSourceProperties.class.getRecordComponents()) {
            BeanWrapper store = new BeanWrapperImpl(kind.getType());
            Map<String, String> names = Stream.of(store.getPropertyDescriptors())
                    .map(PropertyDescriptor::getName)
                    .filter(store::isWritableProperty)
                    .collect(toMap(DataObjectPropertyName::toDashedForm, name -> name));
            String shared = kind.getName().equals("file") ? "every kind" : "every (remote )?kind";
            List<Row> rows = KeyTables.rows(PAGE, "Key of (" + shared + "|`" + kind.getName() + "`)");

            assertThat(rows).as(kind.getName()).flatMap(Row::keys).containsExactlyInAnyOrderElementsOf(names.keySet());
            rows.forEach(row -> assertDefault(
                    row, store.getPropertyValue(names.get(row.keys().get(0)))));
        }
    }

    /** Where the code has no default, words may say what happens, but no value may stand there. */
    private static void assertDefault(Row row, Object value) {
        String cell = row.cell("Default");
        String plain = cell.replace("`", "");
        AbstractStringAssert<?> documented = assertThat(plain).as("the default of %s in %s", row.keys(), row.page());
        if (ObjectUtils.isEmpty(value)) {
            assertThat(cell).as(documented.descriptionText()).doesNotMatch("`(?!csp\\.)[^`]*`|\\d\\w*|true|false");
        } else if (value instanceof Duration duration) {
            ChronoUnit unit = row.keys().get(0).endsWith("-second") ? ChronoUnit.SECONDS : ChronoUnit.MILLIS;
            documented.satisfies(
                    text -> assertThat(DurationStyle.detectAndParse(text, unit)).isEqualTo(duration));
        } else {
            documented.isEqualTo(value.equals(Ordered.HIGHEST_PRECEDENCE) ? "first" : value.toString());
        }
    }

    private static List<Row> index() throws IOException {
        return KeyTables.rows(PAGE, "Keys");
    }

    private static String pageOf(Row entry) {
        return entry.cell("Page").replaceFirst(".*]\\(([^#)]+).*", "$1");
    }

    private Map<String, List<Row>> documentedKeys() throws IOException {
        Stream<Map.Entry<String, Row>> all = documentedOn(PAGE);
        for (Row entry : index()) {
            all = Stream.concat(all, documentedOn(pageOf(entry)));
        }
        return all.collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }

    /** A table may leave the prefix out, and writes a list as {@code key[i].*} and a map as {@code key.<name>}. */
    private Stream<Map.Entry<String, Row>> documentedOn(String page) throws IOException {
        return KeyTables.rows(page, "Key").stream()
                .flatMap(row -> row.keys().stream()
                        .map(key -> key.replaceFirst("(\\[|\\.<).*", ""))
                        .filter(key -> !key.equals(OPENFEIGNS_OWN))
                        .map(key ->
                                Map.entry(keys.containsKey(key) || key.startsWith(PREFIX) ? key : PREFIX + key, row)));
    }

    @Test
    void everyTypeOfRuleNamesTheClassThatIdesTakeItsFieldsFrom() {
        assertThat(RuleType.values())
                .allSatisfy(
                        type -> assertThat(keys.get(PREFIX + "rules." + type).getType())
                                .isEqualTo("java.util.List<" + type.ruleClass().getName() + ">"));
    }
}
