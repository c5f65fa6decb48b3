package io.sentinel.internal.outbound;

/** The names and fixed values of what travels between services. They are lower-case, as gRPC and Dubbo need. */
public final class Headers {

    /** On a request: the whole milliseconds that the caller will still wait. A span needs no agreement between clocks. */
    public static final String TIMEOUT = "sentinel-timeout";

    /** On a request: see {@link CallerHeader}. */
    public static final String CALLER = "sentinel-caller";

    /** On a failed response: {@link #ELSEWHERE} or {@link #NEVER}. */
    public static final String RETRY = "sentinel-retry";

    /** The request was shed before it ran, so even a write may go to another instance. */
    static final String ELSEWHERE = "elsewhere";

    /** Another attempt would not help: a layer below has given up, or a rule refused. */
    static final String NEVER = "never";

    private Headers() {}
}
