package io.sentinel.it.messaging;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.cloud.stream.binding.BindingsLifecycleController;
import org.springframework.context.annotation.Bean;

/** The Spring Cloud Stream functions of the contract's cases, which either binder can feed. */
class Bindings {

    static final int ATTEMPTS = 3;

    static String destination(String name) {
        return "stream-" + name;
    }

    /** {@code own} are the binder's consumer properties, which every binding gets. */
    static List<String> properties(String binder, String... own) {
        List<String> properties = new ArrayList<>(List.of(
                "spring.cloud.function.definition=" + String.join(";", ConsumerContract.CASES),
                "spring.cloud.stream.default-binder=" + binder,
                "spring.cloud.stream.bindings.batch-in-0.consumer.batch-mode=true"));
        for (String name : ConsumerContract.CASES) {
            String binding = "bindings." + name + "-in-0.";
            for (String property : List.of(
                    "destination=" + destination(name),
                    "group=" + destination(name),
                    "content-type=text/plain",
                    "consumer.max-attempts=" + ATTEMPTS,
                    "consumer.back-off-initial-interval=1")) {
                properties.add("spring.cloud.stream." + binding + property);
            }
            for (String property : own) {
                properties.add("spring.cloud.stream." + binder + "." + binding + "consumer." + property);
            }
        }
        return properties;
    }

    static void stop(Shop shop, String destination) {
        shop.bean(BindingsLifecycleController.class).stop(bindingOf(destination));
    }

    static void start(Shop shop, String destination) {
        shop.bean(BindingsLifecycleController.class).start(bindingOf(destination));
    }

    private static String bindingOf(String destination) {
        return destination.substring(destination("").length()) + "-in-0";
    }

    @Bean
    Consumer<String> burst(Orders orders) {
        return orders::save;
    }

    @Bean
    Consumer<String> queue(Orders orders) {
        return orders::save;
    }

    @Bean
    Consumer<String> outage(Orders orders) {
        return orders::save;
    }

    @Bean
    Consumer<String> inner(Orders orders) {
        return orders::save;
    }

    @Bean
    Consumer<String> restart(Orders orders) {
        return orders::save;
    }

    @Bean
    Consumer<List<String>> batch(Orders orders) {
        return orders::saveAll;
    }
}
