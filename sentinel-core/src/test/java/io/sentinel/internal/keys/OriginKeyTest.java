package io.sentinel.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OriginKeyTest {

    @Test
    void aClientsTextIsNotKeptButTheApplicationsOwnObjectIs() {
        assertThat(KeyHash.covers(new OriginKey("shop", "x".repeat(8000)))).isTrue();
        assertThat(KeyHash.covers(new OriginKey("shop", List.of(1)))).isFalse();
    }

    @Test
    void theBorderBetweenOriginAndValueCannotBeMoved() {
        OriginKey one = new OriginKey("a=b", "c");
        OriginKey other = new OriginKey("a", "b=c");

        assertThat(KeyHash.of(one, 1)).isNotEqualTo(KeyHash.of(other, 1));
        assertThat(one.toString()).isNotEqualTo(other.toString());
    }

    @Test
    void aSharedStoreKnowsItByTheSameNameInEveryRelease() {
        assertThat(OriginKey.class.getName()).isEqualTo("io.sentinel.internal.keys.OriginKey");
        assertThat(new OriginKey("shop", "7")).hasToString("4:shop=7");
        assertThat(new OriginKey("shop", 7L)).hasToString("4:shopjava.lang.Long=7");
    }
}
