package io.sentinel.autoconfigure.conflict;

/** Spring Boot is too old. The message is whole, for tests and logs that get no failure analysis. */
final class UnsupportedBootException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    UnsupportedBootException(String version) {
        super("Sentinel's starter needs Spring Boot 3.2 or later, and this application has " + version);
    }
}
