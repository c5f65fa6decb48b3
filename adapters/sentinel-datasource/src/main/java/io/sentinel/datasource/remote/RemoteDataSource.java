package io.sentinel.datasource.remote;

import io.sentinel.datasource.AbstractDataSource;
import io.sentinel.datasource.Converter;
import java.lang.System.Logger.Level;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows a store for a rule manager's {@code register2Property}. While the store is down or the converter throws, the
 * value stays. A deleted or empty document makes it null, which clears the rules, unless the store
 * {@linkplain RuleStore#losesDocuments loses documents}. New code uses {@link RemoteRuleSource}, which also reports its
 * health and keeps a last good copy.
 *
 * @param <T> the value, usually a list of rules
 */
public class RemoteDataSource<T> extends AbstractDataSource<String, T> {

    private static final System.Logger LOG = System.getLogger(RemoteDataSource.class.getName());

    private final Follower follower;

    /** Waits up to 10 seconds for the first value. */
    public RemoteDataSource(RuleStore store, Converter<String, T> parser) {
        super(parser);
        follower = new Follower(store.location(), store, store.refreshInterval(), new Delivery(store));
        follower.start();
        follower.awaitFirstRead(RemoteRuleSource.DEFAULT_STARTUP_WAIT);
    }

    /** Empty if the store has no such document. */
    @Override
    public String readSource() throws Exception {
        return Objects.requireNonNullElse(follower.readNow(), "");
    }

    @Override
    public void close() {
        follower.close();
    }

    private final class Delivery implements Follower.Receiver {

        private final String location;
        private final boolean losesDocuments;
        private String lastProblem = "";

        Delivery(RuleStore store) {
            this.location = store.location();
            this.losesDocuments = store.losesDocuments();
        }

        @Override
        public void accept(@Nullable String document) {
            if (losesDocuments && (document == null || document.isBlank())) {
                failed(location + " does not exist or is empty; write [] for no rules");
                return;
            }
            try {
                property.updateValue(document == null || document.isBlank() ? null : parser.convert(document));
                lastProblem = "";
            } catch (RuntimeException e) {
                failed(location + " holds a document that cannot be used: " + e);
            }
        }

        @Override
        public boolean wantsCachedCopy() {
            return true;
        }

        @Override
        public void acceptCachedCopy(String document) {
            accept(document);
        }

        @Override
        public void failed(String problem) {
            if (!problem.equals(lastProblem)) {
                lastProblem = problem;
                LOG.log(Level.WARNING, "A data source has a problem, and its last value stays:\n" + problem);
            }
        }
    }
}
