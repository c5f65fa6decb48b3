package io.sentinel.spring.client;

import io.micrometer.observation.GlobalObservationConvention;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.observation.ClientRequestObservationContext;
import org.springframework.http.client.observation.DefaultClientRequestObservationConvention;

/**
 * Tells a listener when each call of a client starts and stops. It stands in for the client's observation registry,
 * which is the one place where Spring reports a call's URI template and its end on every version. So the client keeps
 * its own request factory, URI template handler and interceptors, whose types Spring and applications test.
 *
 * <p>Each call is also observed on the application's registry, exactly as it would be without this one. A handler
 * could not simply be added there: that registry is shared, may be absent, and may have a call's observation disabled.
 */
final class ObservationHook implements ObservationRegistry {

    interface Listener {

        /**
         * Runs before the request is written, and what it throws fails the call. The result runs when the call
         * stops, which Spring 6.1 can report twice.
         */
        Runnable starting(ClientRequestObservationContext call);
    }

    private static final String UNNAMED = "sentinel.unnamed";
    private static final DefaultClientRequestObservationConvention DEFAULT_CONVENTION =
            new DefaultClientRequestObservationConvention();

    private final ObservationRegistry registry;
    private final Listener listener;
    private final ObservationConfig config = new ObservationConfig();

    /** If {@code registry} is a hook itself, this one takes its place. */
    ObservationHook(ObservationRegistry registry, Listener listener) {
        this.registry = registry instanceof ObservationHook hook ? hook.registry : registry;
        this.listener = listener;
        config.observationHandler(new Relay()).observationConvention(new NameOnly(UNNAMED));
    }

    /** Whether the client is done with the call, so that only its stop is still to come. */
    static boolean hasLeftScope(ClientRequestObservationContext call) {
        Running running = call.get(Running.class);
        return running != null && running.leftScope;
    }

    @Override
    public ObservationConfig observationConfig() {
        return config;
    }

    @Override
    public @Nullable Observation getCurrentObservation() {
        return registry.getCurrentObservation();
    }

    /** The hook's own observation is never the current one, so nothing becomes its child. */
    @Override
    public Observation.@Nullable Scope getCurrentObservationScope() {
        return null;
    }

    @Override
    public void setCurrentObservationScope(Observation.@Nullable Scope scope) {}

    /**
     * Starts the application's observation of a call. A convention that was set on the client has already described the
     * call, and does so again at its end. Without one the call is still unnamed, and the registry chooses as usual.
     */
    private Observation observe(ClientRequestObservationContext call) {
        ObservationConvention<ClientRequestObservationContext> applied =
                UNNAMED.equals(call.getName()) ? null : new NameOnly(call.getName());
        return Observation.createNotStarted(applied, DEFAULT_CONVENTION, () -> call, registry)
                .start();
    }

    private record NameOnly(@Nullable String name)
            implements GlobalObservationConvention<ClientRequestObservationContext> {

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof ClientRequestObservationContext;
        }

        @Override
        public @Nullable String getName() {
            return name;
        }
    }

    private static final class Running {

        final Observation observation;
        final Runnable onStop;
        Observation.Scope scope = Observation.Scope.NOOP;
        volatile boolean leftScope;

        Running(Observation observation, Runnable onStop) {
            this.observation = observation;
            this.onStop = onStop;
        }
    }

    private final class Relay implements ObservationHandler<ClientRequestObservationContext> {

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof ClientRequestObservationContext;
        }

        @Override
        public void onStart(ClientRequestObservationContext call) {
            Observation observation = observe(call);
            try {
                call.put(Running.class, new Running(observation, listener.starting(call)));
            } catch (Throwable refusal) {
                observation.error(refusal).stop();
                throw refusal;
            }
        }

        @Override
        public void onScopeOpened(ClientRequestObservationContext call) {
            Running running = call.getRequired(Running.class);
            running.scope = running.observation.openScope();
        }

        @Override
        public void onScopeClosed(ClientRequestObservationContext call) {
            Running running = call.getRequired(Running.class);
            running.leftScope = true;
            running.scope.close();
        }

        @Override
        public void onError(ClientRequestObservationContext call) {
            Throwable error = call.getError();
            if (error != null) {
                call.<Running>getRequired(Running.class).observation.error(error);
            }
        }

        @Override
        public void onStop(ClientRequestObservationContext call) {
            Running running = call.getRequired(Running.class);
            try {
                running.onStop.run();
            } finally {
                running.observation.stop();
            }
        }
    }
}
