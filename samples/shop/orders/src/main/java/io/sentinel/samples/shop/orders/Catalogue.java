package io.sentinel.samples.shop.orders;

import io.sentinel.block.DegradeException;
import org.springframework.cloud.openfeign.FallbackFactory;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

@FeignClient(name = "catalogue", fallbackFactory = Catalogue.ListPrices.class)
public interface Catalogue {

    @GetMapping("/prices/{item}")
    Price price(@PathVariable String item);

    record Price(int amount, String source) {}

    /** Answers when the catalogue fails, and when Sentinel does not let the call go out. */
    @Component
    class ListPrices implements FallbackFactory<Catalogue> {

        @Override
        public Catalogue create(Throwable cause) {
            String source = cause instanceof DegradeException ? "list (breaker open)" : "list (call failed)";
            return item -> new Price(item.equals("teapot") ? 50 : 5, source);
        }
    }
}
