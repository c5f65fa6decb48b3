package io.sentinel.it.webmvc;

import org.springframework.boot.test.context.SpringBootTest;

/** The tests that share one application with default settings, an origin header and one rule in YAML. */
@SpringBootTest(
        classes = Shop.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {OnDefaults.ORIGIN_HEADER, OnDefaults.API_KEYS})
abstract class OnDefaults extends OverHttp {

    static final String ORIGIN_HEADER = "spring.cloud.sentinel.http.origin-header=X-Caller";
    static final String API_KEYS = "spring.config.import=classpath:api-keys.yml";
}
