/** A public API with plans and a token budget, whose quotas are all in {@code application.yml}. */
@NullMarked
package io.sentinel.samples.publicapi;

import org.jspecify.annotations.NullMarked;
