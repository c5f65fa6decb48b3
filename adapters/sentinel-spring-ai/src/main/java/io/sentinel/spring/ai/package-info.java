/** Guards the chats of Spring AI's {@code ChatClient}, and charges their tokens to quotas. */
@NullMarked
package io.sentinel.spring.ai;

import org.jspecify.annotations.NullMarked;
