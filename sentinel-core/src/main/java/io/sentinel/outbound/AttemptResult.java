package io.sentinel.outbound;

/** How one attempt ended, as its client saw it. */
public enum AttemptResult {
    /** The instance answered. An answer such as "not found", or an exception of the business, is a success here. */
    SUCCESS,
    /** The instance failed, or the connection broke. The work may have run. */
    FAILURE,
    /** No answer came in time. The work may have run. */
    TIMEOUT,
    /** The request surely never left, as after a failed connect. */
    NOT_SENT,
    /** The instance refused the request for overload, and surely did not run it. */
    OVERLOADED,
    /** A quota or another rule refused the request. It is never retried. */
    REFUSED,
    /** The caller no longer wants the answer. */
    CANCELLED;

    /** The result that an HTTP status stands for. Only the retry header can tell that a refusal was for overload. */
    public static AttemptResult ofStatus(int httpStatus) {
        return httpStatus == 429 ? REFUSED : httpStatus >= 500 ? FAILURE : SUCCESS;
    }
}
