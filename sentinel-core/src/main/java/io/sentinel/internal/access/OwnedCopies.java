package io.sentinel.internal.access;

import java.util.Objects;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies a rule and records who loaded it, which only the engine may do. {@code Rule} installs the function as its class
 * is initialized, and so before any rule exists. The types are not named here, because their package depends on this one.
 */
public final class OwnedCopies {

    private static volatile @Nullable BinaryOperator<Object> copier;

    private OwnedCopies() {}

    public static void install(BinaryOperator<Object> ruleAndOwnerToCopy) {
        copier = ruleAndOwnerToCopy;
    }

    /** A deep copy of a {@code Rule}, whose source is the given {@code RuleOwner}. */
    @SuppressWarnings("unchecked") // A copy is of its original's class.
    public static <R> R of(R rule, Record owner) {
        return (R) Objects.requireNonNull(copier).apply(rule, owner);
    }
}
