/** What the Spring adapters share among themselves. It is not API. */
@NullMarked
package io.sentinel.spring.internal;

import org.jspecify.annotations.NullMarked;
