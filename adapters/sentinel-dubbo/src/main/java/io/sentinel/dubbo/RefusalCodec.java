package io.sentinel.dubbo;

import io.sentinel.Outbound;
import io.sentinel.block.BlockException;
import io.sentinel.block.BlockException.Kind;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.dubbo.remoting.http12.exception.HttpStatusException;
import org.apache.dubbo.rpc.Invocation;
import org.apache.dubbo.rpc.RpcContext;
import org.jspecify.annotations.Nullable;

/**
 * A provider's refusal on the wire: a JDK exception, which every consumer may decode, with the message
 * {@code SentinelBlockException: FlowException}. A consumer that asks also gets {@code ; retry-after-ms=250}.
 *
 * <p>The message is all that every route keeps. Triple drops the attachments of a call that fails at once, and Dubbo
 * hands those of a nested call on to the outer one's caller.
 */
final class RefusalCodec {

    private static final String ASKS_FOR_RETRY_TIME = "sentinel-retry-after";
    private static final String RETRY_AFTER = "; retry-after-ms=";
    private static final String TRIPLE_HANDLER = "tri.handler.type";
    private static final int CAUSES_SEARCHED = 10;

    /** Triple puts its status in front, and a generic call the exception's class. */
    private static final Pattern MESSAGE = Pattern.compile("(?:UNKNOWN : )?(?:java\\.lang\\.\\w+: )?"
            + BlockException.BLOCK_EXCEPTION_FLAG + ": (\\w*)(?:" + RETRY_AFTER + "(\\d{1,12}))?");

    private static final Pattern ADVICE = Pattern.compile("; service=([^;\\s]+); retry=(.+)");

    /** What Triple makes of a typed refusal that a provider passes to a stream's {@code onError}. */
    private static final Pattern TYPED_IN_A_STREAM = Pattern.compile("UNKNOWN : Blocked by Sentinel: (\\S+) rule on ");

    private static final Map<String, Kind> KINDS = Map.of(
            "FlowException", Kind.FLOW,
            "DegradeException", Kind.DEGRADE,
            "ParamFlowException", Kind.PARAM_FLOW,
            "QuotaException", Kind.QUOTA,
            "SystemBlockException", Kind.SYSTEM,
            "AuthorityException", Kind.AUTHORITY);

    private RefusalCodec() {}

    static void askForRetryTime(Invocation invocation) {
        invocation.setAttachment(ASKS_FOR_RETRY_TIME, "1");
    }

    /** Dubbo would repeat the caller's question in the provider's own calls. */
    static void keepQuestionHere() {
        RpcContext.getServerAttachment().removeAttachment(ASKS_FOR_RETRY_TIME);
    }

    /** The refusal that an unchecked exception is or wraps. A checked one is the application's own answer. */
    static @Nullable BlockException within(@Nullable Throwable error) {
        return error instanceof RuntimeException ? BlockException.find(error).orElse(null) : null;
    }

    /**
     * The refusal as a checked exception, which Dubbo's exception filter does not log as an error, one stack trace for
     * each refused call. {@link SentinelDubboRefusalFilter} then makes it unchecked.
     */
    static Exception checked(BlockException refusal, Invocation invocation, String advice) {
        String message =
                BlockException.BLOCK_EXCEPTION_FLAG + ": " + refusal.getClass().getSimpleName();
        if (invocation.getAttachment(ASKS_FOR_RETRY_TIME) != null) {
            message += refusal.getRetryAfter()
                            .map(wait -> RETRY_AFTER + wait.plusNanos(999_999).toMillis())
                            .orElse("")
                    + advice;
        }
        return withoutStackTrace(new Exception(message));
    }

    /**
     * What the engine tells the caller of a call that it has refused, for {@link #checked}. It names the service, because a
     * provider without Sentinel passes the message on unchanged, and has then run.
     */
    static String advice(Outbound outbound, BlockException refusal, String service) {
        StringBuilder advice = new StringBuilder();
        outbound.replyToRefusal(refusal, (name, value) -> {
            if (name.equals(Outbound.RETRY_HEADER)) {
                advice.append("; service=").append(service).append("; retry=").append(value);
            }
        });
        return advice.toString();
    }

    /** The retry header that came with a refusal by {@code service} itself. */
    static @Nullable String adviceIn(@Nullable Throwable error, String service) {
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < CAUSES_SEARCHED; depth++, cause = cause.getCause()) {
            Matcher advice = ADVICE.matcher(String.valueOf(cause.getMessage()));
            if (advice.find()) {
                return advice.group(1).equals(service) ? advice.group(2) : null;
            }
        }
        return null;
    }

    static boolean isChecked(@Nullable Throwable error) {
        return error != null
                && error.getClass() == Exception.class
                && String.valueOf(error.getMessage()).startsWith(BlockException.BLOCK_EXCEPTION_FLAG);
    }

    /** The exception that the caller of this invocation gets. */
    static RuntimeException unchecked(Throwable checked, Invocation invocation) {
        Object handler = invocation.get(TRIPLE_HANDLER);
        return withoutStackTrace(
                handler == null || handler.equals("grpc")
                        ? new RuntimeException(checked.getMessage())
                        : PlainHttp.tooManyRequests(checked));
    }

    /** A class of its own, as Dubbo 3.2 has neither plain HTTP over Triple nor this exception. */
    private static final class PlainHttp {

        static RuntimeException tooManyRequests(Throwable checked) {
            return new HttpStatusException(429, checked.getMessage());
        }
    }

    static RuntimeException plain(BlockException refusal) {
        return withoutStackTrace(refusal.toRuntimeException());
    }

    private static <T extends Throwable> T withoutStackTrace(T error) {
        error.setStackTrace(new StackTraceElement[0]);
        return error;
    }

    /** The provider's refusal of a call to {@code resource}, if that is what the consumer's exception stands for. */
    static @Nullable BlockException received(@Nullable Throwable error, String resource) {
        Throwable cause = error instanceof RuntimeException || isChecked(error) ? error : null;
        try {
            for (int depth = 0; cause != null && depth < CAUSES_SEARCHED; depth++, cause = cause.getCause()) {
                BlockException refusal = parse(String.valueOf(cause.getMessage()), resource);
                if (refusal != null) {
                    return refusal;
                }
            }
        } catch (Throwable unreadable) {
            // A refusal can always tell its message.
        }
        return null;
    }

    private static @Nullable BlockException parse(String text, String resource) {
        Matcher message = MESSAGE.matcher(text);
        if (message.lookingAt()) {
            long millis = message.group(2) == null ? 0 : Long.parseLong(message.group(2));
            return BlockException.remote(
                    KINDS.getOrDefault(message.group(1), Kind.CUSTOM), resource, Duration.ofMillis(millis));
        }
        Matcher typed = TYPED_IN_A_STREAM.matcher(text);
        if (typed.lookingAt()) {
            for (Kind kind : Kind.values()) {
                if (kind.key().equals(typed.group(1))) {
                    return BlockException.remote(kind, resource, Duration.ZERO);
                }
            }
        }
        return null;
    }
}
