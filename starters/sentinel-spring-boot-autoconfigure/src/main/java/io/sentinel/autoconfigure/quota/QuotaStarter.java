package io.sentinel.autoconfigure.quota;

import io.sentinel.Sentinel;
import io.sentinel.autoconfigure.rules.PropertyRules;
import io.sentinel.rule.CallerAttribute;
import io.sentinel.rule.InvalidRulesException;
import io.sentinel.rule.QuotaRule;
import io.sentinel.rule.RuleFault;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.QuotaResolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Gives the engine the resolver beans and the thread's user, before a web server opens its port. */
final class QuotaStarter implements SmartInitializingSingleton {

    private final Sentinel sentinel;
    private final ListableBeanFactory beans;

    QuotaStarter(Sentinel sentinel, ListableBeanFactory beans) {
        this.sentinel = sentinel;
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Map<String, QuotaResolver> resolvers =
                BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, QuotaResolver.class);
        resolvers.forEach(sentinel.extensions()::addQuotaResolver);
        sentinel.extensions().setThreadUser(new ThreadUser());

        // A rule from a remote source must not keep the application from starting. The engine warns of it instead.
        List<String> faults = new ArrayList<>();
        for (QuotaRule rule : sentinel.rules().loadedBy(PropertyRules.OWNER, RuleType.QUOTA)) {
            check(rule, "per", rule.getPer(), resolvers.keySet()).ifPresent(faults::add);
            check(rule, "plan-from", rule.getPlanFrom(), resolvers.keySet()).ifPresent(faults::add);
        }
        if (!faults.isEmpty()) {
            throw new InvalidRulesException(faults);
        }
    }

    private static Optional<String> check(QuotaRule rule, String field, @Nullable String text, Set<String> names) {
        String accepted = "the name of a QuotaResolver bean; the application has " + new TreeSet<>(names);
        return Optional.ofNullable(text)
                .flatMap(CallerAttribute::parse)
                .filter(attribute ->
                        attribute.source() == CallerAttribute.Source.BEAN && !names.contains(attribute.name()))
                .map(unknown -> "spring.cloud.sentinel.rules.quota (" + rule.getName() + "): "
                        + new RuleFault(field, text, accepted));
    }
}
