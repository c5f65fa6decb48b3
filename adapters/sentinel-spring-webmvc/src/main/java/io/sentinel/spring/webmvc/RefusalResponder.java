package io.sentinel.spring.webmvc;

import io.sentinel.block.BlockException;
import io.sentinel.spi.CallbackFaults;
import io.sentinel.spring.http.BlockPage;
import io.sentinel.spring.http.HttpRefusal;
import io.sentinel.spring.http.HttpRefusals;
import io.sentinel.spring.http.RequestQuotas;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Answers a refused request: through the application's handler, else with a redirect, else with the default refusal. */
public final class RefusalResponder {

    /** Holds the refusal once the handler has been given it, so that one that it throws back does not return to it. */
    private static final String OFFERED = RefusalResponder.class.getName();

    private final HttpRefusals refusals;
    private final BlockExceptionHandler handler;
    private final CallbackFaults faults =
            new CallbackFaults(BlockExceptionHandler.class, "The client gets the default refusal");

    public RefusalResponder(
            HttpRefusals refusals, @Nullable BlockExceptionHandler handler, @Nullable String blockPage) {
        this.refusals = refusals;
        BlockPage page = BlockPage.of(blockPage);
        if (handler != null) {
            this.handler = handler;
        } else if (page != null) {
            this.handler = redirectTo(page);
        } else {
            this.handler = (request, response, resource, refusal) -> writeDefault(response, refusal);
        }
    }

    private BlockExceptionHandler redirectTo(BlockPage page) {
        return (request, response, resource, refusal) -> {
            if (page.isAt(request.getServerName(), request.getRequestURI())) {
                writeDefault(response, refusal);
            } else {
                response.sendRedirect(page.location());
            }
        };
    }

    static boolean hasBeenOffered(HttpServletRequest request) {
        return request.getAttribute(OFFERED) != null;
    }

    /** Throws what the application's handler throws. */
    void respond(HttpServletRequest request, HttpServletResponse response, BlockException refusal) throws Exception {
        request.setAttribute(OFFERED, refusal);
        RequestQuotas quotas = FilterGuard.quotasOf(request);
        if (quotas != null) {
            quotas.refused(refusal);
        }
        Exchange exchange = Exchange.find(request);
        ContentHeaders.clear(response, exchange == null || exchange.mayBeEncodedByAFilter());
        handler.handle(request, response, refusal.getResourceName(), refusal);
    }

    /**
     * Answers an exception that nothing else has taken, if it is a refusal or what the handler made of one, and says
     * whether it did.
     */
    boolean respondAtLast(HttpServletRequest request, HttpServletResponse response, Throwable thrown)
            throws IOException {
        BlockException offered = (BlockException) request.getAttribute(OFFERED);
        BlockException refusal =
                offered != null ? offered : BlockException.find(thrown).orElse(null);
        if (refusal == null || response.isCommitted()) {
            return false;
        }
        Throwable fault = thrown;
        if (offered == null) {
            try {
                response.resetBuffer();
                respond(request, response, refusal);
                return true;
            } catch (Exception e) {
                fault = e;
            }
        }
        if (!BlockException.isBlockException(fault)) {
            faults.report(fault);
        }
        writeDefault(response, refusal);
        return true;
    }

    private void writeDefault(HttpServletResponse response, BlockException refusal) throws IOException {
        if (response.isCommitted()) {
            return;
        }
        HttpRefusal answer = refusals.responseTo(refusal);
        response.resetBuffer();
        response.setStatus(answer.status());
        answer.headers().forEach(response::setHeader);
        response.setContentLength(answer.body().length());
        try {
            response.getOutputStream().write(answer.body().getBytes(StandardCharsets.US_ASCII));
        } catch (IllegalStateException writerInUse) {
            response.getWriter().write(answer.body());
        }
    }
}
