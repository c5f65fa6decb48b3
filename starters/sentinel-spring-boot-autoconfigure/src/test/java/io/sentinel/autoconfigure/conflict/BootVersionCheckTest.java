package io.sentinel.autoconfigure.conflict;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The boundaries. {@code .ci/new-project/run} starts an application on a real Spring Boot 3.1. */
class BootVersionCheckTest {

    @ParameterizedTest
    @ValueSource(strings = {"2.3.12.RELEASE", "2.7.18", "3.0.0", "3.1.12"})
    void refusesALineBefore32(String version) {
        assertThatIllegalStateException()
                .isThrownBy(() -> BootVersionCheck.check(version))
                .withMessageEndingWith("needs Spring Boot 3.2 or later, and this application has " + version);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"3.2.0", "3.10.1", "4.0.0-M1", "10.0.0"})
    void acceptsAnyOther(String version) {
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check(version));
    }
}
