package io.sentinel.cloud.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import io.sentinel.rule.ApiDefinition;
import io.sentinel.rule.ApiPathPredicateItem;
import io.sentinel.rule.RuleOwner;
import io.sentinel.rule.SentinelGatewayConstants;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.server.PathContainer;

class ApiGroupsTest {

    private static final int EXACT = SentinelGatewayConstants.URL_MATCH_STRATEGY_EXACT;
    private static final int PREFIX = SentinelGatewayConstants.URL_MATCH_STRATEGY_PREFIX;
    private static final int REGEX = SentinelGatewayConstants.URL_MATCH_STRATEGY_REGEX;

    @ParameterizedTest
    @CsvSource({
        "0, /login, /login, true",
        "0, /login, /login/, true",
        "0, /login, /login/x, false",
        "0, /login, /Login, false",
        "0, login, /login, true",
        "0, /login/, /%6Cogin/, true",
        "0, /, /a/.., true",
        "0, /a%20b, /a%20b, true",
        "0, /订单, /%E8%AE%A2%E5%8D%95, true",
        "0, /login, /%256Cogin, false",
        "1, /users/**, /users, true",
        "1, /users/**, /users/1/orders, true",
        "1, /users/**, /usersx, false",
        "1, /users/*, /users/1/orders, false",
        "1, /users/{id}, /users/1, true",
        "1, /users/*, /%75sers/a%2Fb, true",
        "1, /users/**, /%75sers/../other, true",
        "1, /users/**, /shop/..%2fusers/1, true",
        "1, /users/**, /shop/..%5Cusers/1, true",
        "1, /users/**, /shop/..;/users/1, true",
        "1, /users/**, /../users/1, true",
        "1, /users/**, /shop/users/1, false",
        "1, /users, /users/1, true",
        "1, /users, /users-v2, true",
        "1, /users/, /users-v2, false",
        "1, /{id:[}, /x, false",
        "2, /v\\d+/.*, /v2/x, true",
        "2, /v\\d+, /v2/x, false",
        "2, /v\\d+/.*, /%762/x%0Ay, true"
    })
    void aPathIsMatchedAsABackendMayReadIt(int strategy, String pattern, String path, boolean member) {
        assertThat(groupsOf(path, group("group", strategy, pattern))).hasSize(member ? 1 : 0);
    }

    @Property(tries = 300, seed = "1")
    void noSpellingOfAPathLeavesItsGroup(@ForAll int seed) {
        Random random = new Random(seed);
        List<String> detours = List.of("", "/", "/.", "/%2e", "/x/..", "/x/%2E%2e", "/x;y/..;z");
        StringBuilder path = new StringBuilder();
        for (String segment : List.of("api", "v1", "login")) {
            path.append(detours.get(random.nextInt(detours.size()))).append('/');
            segment.chars()
                    .forEach(c ->
                            path.append(random.nextBoolean() ? "%" + Integer.toHexString(c) : Character.toString(c)));
            path.append(random.nextBoolean() ? ";a=b" : "");
        }

        assertThat(groupsOf(
                        path.toString(),
                        group("exact", EXACT, "/api/v1/login"),
                        group("prefix", PREFIX, "/api/v1"),
                        group("regex", REGEX, "/api/v\\d/[a-z]+"),
                        group("other", PREFIX, "/api/v2/**")))
                .containsExactly("exact", "prefix", "regex");
    }

    @Test
    void aPathTooLongForARegexIsInItsGroup() {
        assertThat(groupsOf("/" + "ab".repeat(200_000), group("group", REGEX, "/(a|b)*")))
                .containsExactly("group");
    }

    @Test
    void aPathThatOverflowsOrStallsARegexIsInItsGroup() {
        assertThat(groupsOf("/" + "a".repeat(7_000), group("deep", REGEX, "(\\w|-|/)+")))
                .containsExactly("deep");
        assertThat(groupsOf("/" + "a".repeat(200), group("slow", REGEX, "/(.*a){20}b")))
                .containsExactly("slow");
    }

    @Test
    void groupsFollowEveryOwnersChangesAndMergeByName() {
        try (Sentinel engine = Sentinel.builder().build()) {
            ApiGroups groups = ApiGroups.following(engine);
            engine.rules().load(group("shop", PREFIX, "/a"));
            engine.rules()
                    .load(new RuleOwner("other", RuleOwner.Tier.APPLICATION), List.of(group("shop", PREFIX, "/a/b")));
            assertThat(groups.matching(PathContainer.parsePath("/a/b"))).containsExactly("shop");
            assertThat(groups.matching(PathContainer.parsePath("/a"))).containsExactly("shop");

            engine.rules().load();
            assertThat(groups.matching(PathContainer.parsePath("/a/b"))).containsExactly("shop");
            assertThat(groups.matching(PathContainer.parsePath("/a"))).isEmpty();
        }
    }

    private static List<String> groupsOf(String path, ApiDefinition... definitions) {
        try (Sentinel engine = Sentinel.builder().build()) {
            engine.rules().load(definitions);
            return ApiGroups.following(engine).matching(PathContainer.parsePath(path));
        }
    }

    private static ApiDefinition group(String name, int strategy, String pattern) {
        return new ApiDefinition(name)
                .setPredicateItems(Set.of(
                        new ApiPathPredicateItem().setMatchStrategy(strategy).setPattern(pattern)));
    }
}
