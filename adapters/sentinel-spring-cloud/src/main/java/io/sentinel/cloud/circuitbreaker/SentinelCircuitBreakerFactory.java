package io.sentinel.cloud.circuitbreaker;

import io.sentinel.Entry;
import io.sentinel.Sentinel;
import io.sentinel.cloud.circuitbreaker.SentinelConfigBuilder.SentinelCircuitBreakerConfiguration;
import io.sentinel.rule.DegradeRule;
import io.sentinel.spi.Outcome;
import io.sentinel.spring.http.HttpFailureJudge;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.cloud.client.circuitbreaker.CircuitBreaker;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;
import org.springframework.context.annotation.ImportRuntimeHints;

/**
 * Makes breakers that run their work on the caller's thread, with no time limit. Refusals and exceptions go to the
 * fallback. Thread-safe, and {@link #create} is cheap enough to call for every request.
 */
@ImportRuntimeHints(BreakerHints.class)
public class SentinelCircuitBreakerFactory
        extends CircuitBreakerFactory<SentinelCircuitBreakerConfiguration, SentinelConfigBuilder> {

    private final Sentinel sentinel;
    private final Verdicts verdicts;
    private final Breakers breakers;

    public SentinelCircuitBreakerFactory(Sentinel sentinel) {
        this(sentinel, HttpFailureJudge.byStatus(), Breakers.DEFAULT_MAX_IDS);
    }

    /** {@code maxIds} is how many ids get the default rules under their own name; further ones get them by regex. */
    public SentinelCircuitBreakerFactory(Sentinel sentinel, HttpFailureJudge judge, int maxIds) {
        this.sentinel = sentinel;
        this.verdicts = new Verdicts(judge);
        this.breakers = new Breakers(sentinel, SentinelCircuitBreakerFactory.class, maxIds, getConfigurations());
    }

    @Override
    public CircuitBreaker create(String id) {
        breakers.bindingOf(id);
        return new CircuitBreaker() {
            @Override
            public <T> T run(Supplier<T> toRun, Function<Throwable, T> fallback) {
                Breakers.Binding binding = breakers.bindingOf(id);
                try {
                    return guarded(binding, toRun);
                } catch (Exception e) {
                    return fallback.apply(e);
                }
            }
        };
    }

    private <T> T guarded(Breakers.Binding binding, Supplier<T> work) {
        Entry entry = sentinel.entry(binding.request());
        try {
            T value = work.get();
            entry.end(verdicts.onValue(binding.resource(), value));
            return value;
        } catch (Throwable thrown) {
            Outcome outcome = verdicts.onError(binding.resource(), thrown);
            entry.setError(outcome == Outcome.FAILURE ? thrown : null);
            entry.end(outcome);
            throw thrown;
        } finally {
            // Only the first end counts. This one frees the place if the exception could not be examined.
            entry.end(Outcome.FAILURE);
        }
    }

    /** Also applies to breakers that exist. */
    @Override
    public void configure(Consumer<SentinelConfigBuilder> consumer, String... ids) {
        super.configure(consumer, ids);
        breakers.reconfigure();
    }

    /** Also applies to breakers that exist. */
    @Override
    public void configureDefault(Function<String, SentinelCircuitBreakerConfiguration> defaultConfiguration) {
        breakers.configureDefault(defaultConfiguration);
    }

    /**
     * Puts rules in the place of configured ones, and takes back those of the last such call.
     *
     * @param defaultId the key whose rules serve every id that is not configured
     * @throws io.sentinel.rule.InvalidRulesException if a rule has a fault; nothing changes
     */
    public void overrideRules(Map<String, List<DegradeRule>> rulesById, String defaultId) {
        breakers.override(rulesById, defaultId);
    }

    @Override
    protected SentinelConfigBuilder configBuilder(String id) {
        return new SentinelConfigBuilder(id);
    }

    boolean isConfigured(String id) {
        return breakers.isConfigured(id);
    }
}
