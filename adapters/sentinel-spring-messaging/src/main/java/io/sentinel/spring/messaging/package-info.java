/**
 * Makes message consumers wait where a rule would refuse them.
 *
 * <p>Each broker has two hooks. The outer one, around all that the container does with a message, says which
 * {@code Delivery} the thread is working on. The inner one, around the application's own code, runs it in a
 * {@code Hold}, which does all the waiting. Retries and error handlers lie between the two, so they see every real
 * failure and no refusal. When a wait must end early, the inner hook returns as if nothing had gone wrong, and the outer
 * one gives the message back to the broker.
 */
@NullMarked
package io.sentinel.spring.messaging;

import org.jspecify.annotations.NullMarked;
