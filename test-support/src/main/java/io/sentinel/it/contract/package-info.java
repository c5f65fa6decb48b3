/** What every adapter promises, as one test. */
@NullMarked
package io.sentinel.it.contract;

import org.jspecify.annotations.NullMarked;
