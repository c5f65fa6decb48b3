/** Lets the engine reach members of the API's packages that users should not see. */
@NullMarked
package io.sentinel.internal.access;

import org.jspecify.annotations.NullMarked;
