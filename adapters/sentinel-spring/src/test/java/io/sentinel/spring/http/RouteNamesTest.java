package io.sentinel.spring.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Context;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.HandlerMethod;

class RouteNamesTest {

    @ParameterizedTest
    @CsvSource({
        "GET, /orders/{id}, GET:/shop/orders/{id}",
        "HEAD, /orders, GET:/shop/orders",
        "PROPFIND, /orders, OTHER:/shop/orders",
        "get, /orders, OTHER:/shop/orders",
        "POST, '', POST:/shop/",
        "POST, , POST:/shop/**"
    })
    void putsTheMethodAndContextPathBeforeThePattern(String method, String pattern, String resource) {
        RouteNames names = new RouteNames(url -> url, true, true, true);

        assertThat(names.resourceOf(method, "/shop", pattern, null)).isEqualTo(resource);
    }

    @Test
    void leavesBothOutWhenAskedTo() {
        assertThat(new RouteNames(url -> url, false, false, true).resourceOf("GET", "/shop", "/a", null))
                .isEqualTo("/a");
    }

    @ParameterizedTest
    @CsvSource(
            value = {"null", "''", "' '"},
            nullValues = "null")
    void anEmptyCleanedNameIsUnguardedWhateverThePrefixes(String cleaned) {
        assertThat(new RouteNames(url -> cleaned, true, true, true).resourceOf("GET", "/shop", "/a", null))
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({"true, shared", "false, /a"})
    void theRouteIsAlwaysTheEntrance(boolean unify, String name) {
        assertThat(new RouteNames(url -> url, false, true, unify).contextOf("shared", "/a", "shop"))
                .isEqualTo(Context.of(name, "/a", "shop"));
    }

    @ParameterizedTest
    @CsvSource({
        "both, /orders/two/, /orders/two",
        "both, /api/orders/two/, /api/orders/two",
        "root, /orders/, /orders",
        "onlyWithSlash, /orders/folder/, /orders/folder/",
        "onlyWithout, /orders/one/, /orders/one",
        "anotherWithout, /orders/orders/a/, /orders/orders/a/",
        "placeholder, /orders/anything/, /orders/anything"
    })
    void aLastSlashIsDroppedIfTheMethodIsAlsoMappedWithoutIt(String method, String pattern, String resource)
            throws NoSuchMethodException {
        HandlerMethod handler = new HandlerMethod(new Orders(), Orders.class.getDeclaredMethod(method));

        assertThat(new RouteNames(url -> url, false, true, true).resourceOf("GET", "", pattern, handler))
                .isEqualTo(resource);
    }

    @RequestMapping("orders")
    static class Orders {

        @GetMapping({"two", "/two/"})
        void both() {}

        @GetMapping({"", "/"})
        void root() {}

        @GetMapping("/folder/")
        void onlyWithSlash() {}

        /** Spring's option to match a last slash reports such a route with it. */
        @GetMapping("/one")
        void onlyWithout() {}

        @GetMapping({"/a", "/orders/a/"})
        void anotherWithout() {}

        @GetMapping({"/${name}", "/${name}/"})
        void placeholder() {}
    }
}
