package io.sentinel.it.webmvc;

import io.sentinel.Sentinel;
import io.sentinel.it.contract.AdapterContract;
import io.sentinel.it.contract.Backend;
import io.sentinel.it.contract.HttpCalls;
import io.sentinel.time.ManualTimeSource;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;

class ContractIT {

    /** The settings are those of {@link OnDefaults}, so that it shares that application. */
    @SpringBootTest(
            classes = Shop.class,
            webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
            properties = {OnDefaults.ORIGIN_HEADER, OnDefaults.API_KEYS})
    abstract static class Route extends AdapterContract {

        @Autowired
        Sentinel sentinel;

        @Autowired
        ManualTimeSource time;

        @Autowired
        Backend backend;

        @Value("${local.server.port}")
        int port;

        @Override
        protected Sentinel engine() {
            return sentinel;
        }

        @Override
        protected ManualTimeSource time() {
            return time;
        }

        @Override
        protected Backend backend() {
            return backend;
        }

        @Override
        protected boolean inbound() {
            return true;
        }

        /** A servlet container notices a lost client only when it writes. */
        @Override
        protected boolean stopsWhenAbandoned() {
            return false;
        }

        @Override
        protected Started start() {
            return HttpCalls.start(port, resources().get(0));
        }
    }

    @Nested
    class AnnotatedAsyncRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/work");
        }
    }

    @Nested
    class FunctionalBlockingRoute extends Route {

        @Override
        protected List<String> resources() {
            return List.of("/fn/work");
        }
    }
}
