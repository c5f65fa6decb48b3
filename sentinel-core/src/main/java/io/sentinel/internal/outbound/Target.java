package io.sentinel.internal.outbound;

/** What a call goes to, which decides how much is done for it without a rule. */
enum Target {
    /** One of our services, whose instances are known. It gets everything. */
    SERVICE,
    /** One of our services behind one address. It gets our headers and back-pressure. */
    OWN_HOST,
    /** Anyone's server. The deadline bounds the call, and nothing about the request is sent. */
    FOREIGN_HOST,
    /** A method of this application. */
    METHOD;

    boolean isOurs() {
        return this == SERVICE || this == OWN_HOST;
    }
}
