/** Authority rules: which origins may call a resource. */
@NullMarked
package io.sentinel.internal.authority;

import org.jspecify.annotations.NullMarked;
