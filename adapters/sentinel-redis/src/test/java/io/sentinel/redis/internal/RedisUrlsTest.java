package io.sentinel.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisUrlsTest {

    @ParameterizedTest
    @ValueSource(strings = {"#", "?", "/", "@", " ", "@x#", "?a="})
    void aPasswordWithABareSpecialCharacterIsRefusedAndNotShown(String special) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedisUrls.parse("the.url", "redis://:hunter" + special + "hunter@127.0.0.1:6379"))
                .withMessageStartingWith("the.url cannot be read")
                .withMessageNotContaining("hunter")
                .withNoCause();
    }

    @Test
    void soundUrlsAreRead() {
        assertThat(RedisUrls.parse("url", "redis://me:a%23b%40c@my_redis:6380/2")
                        .getDatabase())
                .isEqualTo(2);
        assertThat(RedisUrls.parse("url", "redis://:pw@cache?clientName=shop@one&database=1")
                        .getClientName())
                .isEqualTo("shop@one");
        assertThat(RedisUrls.parse("url", "redis-sentinel://pw@one:26379,two:26379/0#main")
                        .getSentinels())
                .hasSize(2);
    }
}
