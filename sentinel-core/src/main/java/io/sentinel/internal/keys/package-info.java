/**
 * The state that rules keep for each key, origin or resource name, within one memory budget for the engine.
 *
 * <p>Half of the budget holds exact state, in one {@link io.sentinel.internal.keys.KeyTable} for each rule. When that is
 * full, the largest table evicts a key that has not been used lately, and the key's usage moves to a count-min sketch
 * in the other half. If the key comes back, its new state starts with that usage as a
 * {@link io.sentinel.internal.keys.Debt}. The sketch can overstate usage and never understates it, so no key gets more
 * than its limit, however many keys there are.
 */
@NullMarked
package io.sentinel.internal.keys;

import org.jspecify.annotations.NullMarked;
