package io.sentinel.spring.observe;

import java.util.Collection;

/**
 * Lists resources that exist although they may not have been called yet, so that a rule on one is not reported as
 * matching nothing. Every bean of this type is asked, in the background or for the endpoint.
 */
@FunctionalInterface
public interface KnownResources {

    Collection<String> names();

    /** What calls to these resources are, which decides what a rule can count them by. */
    default Kind kind() {
        return Kind.OTHER;
    }

    /** What a resource's calls are. */
    enum Kind {
        /** Web requests, which have no arguments. */
        WEB_ROUTE,
        /** The same, in an application that gateway rules are for. */
        GATEWAY_ROUTE,
        /** Calls of an annotated method, which have no web request. */
        METHOD,
        OTHER
    }

    static KnownResources of(Kind kind, KnownResources resources) {
        return new KnownResources() {
            @Override
            public Collection<String> names() {
                return resources.names();
            }

            @Override
            public Kind kind() {
                return kind;
            }
        };
    }
}
