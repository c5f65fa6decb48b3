package io.sentinel.spring.webflux;

import java.util.function.BooleanSupplier;

/**
 * Says whether something other than a quota reads the user of reactive requests. Declare it as a bean. Loading the user
 * can mean loading a session, so it is done only while someone asks for it.
 */
@FunctionalInterface
public interface NeedsUser extends BooleanSupplier {}
