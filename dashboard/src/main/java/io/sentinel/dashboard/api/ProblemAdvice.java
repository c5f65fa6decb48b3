package io.sentinel.dashboard.api;

import io.sentinel.rule.InvalidRulesException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Gives programs their errors as RFC 9457 problems. The pages have their own. */
@RestControllerAdvice(
        basePackages = {"io.sentinel.dashboard.api", "io.sentinel.dashboard.agent", "io.sentinel.dashboard.alibaba"})
class ProblemAdvice extends ResponseEntityExceptionHandler {

    @ExceptionHandler
    ProblemDetail faults(InvalidRulesException e) {
        ProblemDetail problem =
                ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, "The rules have faults; nothing was changed");
        problem.setProperty("faults", e.faults());
        return problem;
    }

    @ExceptionHandler({
        DataAccessResourceFailureException.class,
        TransientDataAccessException.class,
        CannotCreateTransactionException.class,
        TransactionSystemException.class
    })
    ProblemDetail databaseAway(Exception e) {
        logger.warn("The database is not available: " + e.getMessage());
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.SERVICE_UNAVAILABLE, "The dashboard's database is not available");
    }
}
