package io.sentinel.it.annotation;

import io.sentinel.it.contract.Backend;
import io.sentinel.time.ManualTimeSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;

/** An application on the starter, with a fake clock. */
@EnableAutoConfiguration
class Applications {

    static SpringApplicationBuilder with(Class<?>... beans) {
        return new SpringApplicationBuilder(Applications.class).sources(beans);
    }

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource();
    }

    @Bean
    Backend backend() {
        return new Backend();
    }
}
