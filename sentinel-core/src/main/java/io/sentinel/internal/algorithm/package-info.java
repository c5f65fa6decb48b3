/** The limiting algorithms. They know nothing of rules, take the time as an argument, and never wait. */
@NullMarked
package io.sentinel.internal.algorithm;

import org.jspecify.annotations.NullMarked;
