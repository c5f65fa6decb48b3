package io.sentinel.internal.rules;

import io.sentinel.rule.Rule;
import java.util.List;

/**
 * The rules of one type that apply to a resource.
 *
 * @param all those that limit it, which includes any whose regex could not decide its name
 * @param certain those that are known to cover it; only these may loosen another rule, as a caller can choose a name
 * @param <R> the type
 */
public record Matches<R extends Rule>(List<R> all, List<R> certain) {}
