package io.sentinel.spring.observe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearestNameTest {

    private static final List<String> NAMES =
            List.of("/**", "/orders", "/orders/{id}", "/shop/cart", "GET:/users", "POST:/users", "checkout", "db");

    @ParameterizedTest
    @CsvSource({
        "/order, /orders",
        "/ORDERS/, /orders",
        "'/orders ', /orders",
        "orders, /orders",
        "/orders/{orderId}, /orders/{id}",
        "/orders/123456789012, /orders/{id}",
        "GET:/orders, /orders",
        "/users, GET:/users",
        "POST /users, POST:/users",
        "/cart, /shop/cart",
        "chekcout, checkout",
        "/payments,",
        "mq,"
    })
    void guessesWhatWasMeant(String written, String meant) {
        assertThat(NearestName.among(NAMES, written)).isEqualTo(meant);
    }

    @Test
    void givingUpEarlyNeverHidesANearName() {
        Random random = new Random(6);
        Supplier<String> word = () -> Integer.toString(random.nextInt(3000), 3);
        for (int i = 0; i < 5000; i++) {
            String a = word.get();
            String b = word.get();
            int limit = random.nextInt(4);
            assertThat(Math.min(NearestName.distance(a, b, limit), limit + 1))
                    .isEqualTo(Math.min(NearestName.distance(b, a, 100), limit + 1));
        }
    }
}
