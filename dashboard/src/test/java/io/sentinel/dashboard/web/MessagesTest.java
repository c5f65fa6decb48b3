package io.sentinel.dashboard.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.rule.RuleType;
import io.sentinel.rule.RuleWarning;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.EncodedResource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.io.support.PropertiesLoaderUtils;

class MessagesTest {

    private final Properties english = load("messages.properties");
    private final Properties chinese = load("messages_zh.properties");

    MessagesTest() throws IOException {}

    @Test
    void bothLanguagesHaveEveryMessageWithTheSameArguments() {
        assertThat(chinese.stringPropertyNames()).containsExactlyInAnyOrderElementsOf(english.stringPropertyNames());
        // These two quote the codec's English, so in Chinese they point to the field's hint instead.
        Set<String> keys = new HashSet<>(english.stringPropertyNames());
        keys.removeAll(Set.of("fault.use", "fault.item"));
        for (String key : keys) {
            assertThat(found("\\{(\\d)}", chinese.getProperty(key)))
                    .as(key)
                    .isEqualTo(found("\\{(\\d)}", english.getProperty(key)));
        }
    }

    @Test
    void everyMessageThatATemplateNamesExists() throws IOException {
        StringBuilder templates = new StringBuilder();
        for (Resource template : new PathMatchingResourcePatternResolver().getResources("classpath:templates/*.html")) {
            templates.append(template.getContentAsString(StandardCharsets.UTF_8));
        }
        assertThat(found("#\\{([\\w.]+)[(}]", templates.toString()))
                .contains("login.title")
                .isSubsetOf(english.stringPropertyNames());
    }

    @Test
    void everyFieldAndEveryCodeOfAFormHasWords() {
        List<Field> fields = RuleType.values().stream()
                .flatMap(type -> Field.of(type).stream())
                .flatMap(field -> Stream.concat(Stream.of(field), field.columns().stream()))
                .toList();
        Stream<String> labels = Stream.concat(
                fields.stream().flatMap(field -> Stream.of("field." + field.words(), "section." + field.section())),
                RuleType.values().stream().flatMap(type -> Stream.of("type." + type, "type.about." + type)));
        Stream<String> codes = fields.stream()
                .filter(field -> !field.path().equals("classType"))
                .flatMap(field -> field.options().stream().map(option -> "option." + field.words() + "." + option));
        assertThat(Stream.concat(labels, codes)).isSubsetOf(english.stringPropertyNames());
    }

    @Test
    void everyKindOfWarningHasWords() {
        assertThat(Stream.of(RuleWarning.Kind.values()).map(kind -> "warning." + kind))
                .isSubsetOf(english.stringPropertyNames());
    }

    private static Set<String> found(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    private static Properties load(String name) throws IOException {
        return PropertiesLoaderUtils.loadProperties(
                new EncodedResource(new ClassPathResource(name), StandardCharsets.UTF_8));
    }
}
