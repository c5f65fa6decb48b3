/** What an application shows of its engine: events, log lines, and the reports behind its endpoint and its health. */
@NullMarked
package io.sentinel.spring.observe;

import org.jspecify.annotations.NullMarked;
