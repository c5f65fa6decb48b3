/** Stops an application that cannot work: one that also has Alibaba Sentinel, or whose Spring Boot is too old. */
@NullMarked
package io.sentinel.autoconfigure.conflict;

import org.jspecify.annotations.NullMarked;
