package io.sentinel.it.classpaths;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.it.probe.Probe;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each optional library without the others, and the partial sets that applications have. A class loader that only hides
 * classes would still let them link, so each set gets a JVM with nothing else on its class path.
 */
class AbsentLibrariesIT {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # Libraries                                                  | What an unmatched request gets
                                                                         | none
            reactor-core                                                 | none
            context-propagation                                          | none
            spring-web                                                   | none
            spring-webmvc                                                | none
            spring-webflux                                               | none
            spring-boot-starter-tomcat spring-web                        | 404
            spring-boot-starter-web                                      | 429
            spring-boot-starter-webflux                                  | 429
            spring-boot-starter-web spring-boot-starter-webflux          | 429
            feign-core                                                   | none
            spring-cloud-commons                                         | none
            spring-cloud-context                                         | none
            spring-cloud-commons reactor-core                            | none
            spring-cloud-starter-openfeign                               | none
            spring-cloud-starter-gateway-server-webflux                  | 429
            dubbo                                                        | none
            grpc-api                                                     | none
            spring-grpc-core                                             | none
            spring-kafka spring-cloud-stream                             | none
            spring-rabbit                                                | none
            lettuce-core                                                 | none
            micrometer-core                                              | none
            spring-boot-starter-actuator                                 | none
            spring-boot-starter-web spring-boot-starter-actuator spring-cloud-starter-openfeign | 429
            spring-boot-starter-webflux spring-boot-starter-actuator     | 429
            """)
    void startsAndGuardsWith(String libraries, String http, @TempDir Path directory) throws Exception {
        // Spring Boot takes WebFlux for a server unless it is told that only the client is wanted.
        String type = "spring-webflux".equals(libraries) ? "--spring.main.web-application-type=none" : "";

        assertThat(ClassPath.ofStarterWith(libraries).java(directory, Probe.class.getName(), type))
                .contains("method: passed, refused", "http: " + http)
                .doesNotContain("NoClassDefFoundError", "ClassNotFoundException")
                .doesNotContainPattern("(WARN|ERROR).*(io\\.sentinel|i\\.s\\.)");
    }

    @Test
    void theStarterAloneBringsNoneOfThem() {
        assertThat(ClassPath.ofStarterWith(null).entries())
                .map(entry -> Path.of(entry).getFileName().toString())
                .anyMatch(jar -> jar.startsWith("spring-context"))
                .noneMatch(
                        jar -> jar.matches(
                                "(reactor|netty|spring-web|spring-cloud|tomcat|feign|dubbo|grpc|lettuce|micrometer-core|aspectj).*"));
    }
}
