package io.sentinel.dubbo;

import io.sentinel.Entry;
import io.sentinel.spi.Outcome;
import java.lang.reflect.Constructor;
import org.apache.dubbo.rpc.protocol.tri.RequestMetadata;
import org.apache.dubbo.rpc.protocol.tri.call.ClientCall;
import org.apache.dubbo.rpc.protocol.tri.observer.ClientCallToObserverAdapter;

/**
 * Sees the requests that a consumer sends to a stream. Dubbo opens a stream with its first request, so one that is
 * closed without any never hears from the provider, and has to end its entry here.
 */
final class ConsumerRequests implements ClientCall {

    /** Dubbo 3.3.7 gave it a second parameter. */
    private static final Constructor<?> NEW_OBSERVER =
            ClientCallToObserverAdapter.class.getConstructors()[0];

    private final ClientCallToObserverAdapter<Object> stream;
    private final Entry entry;
    private volatile boolean sent;

    private ConsumerRequests(ClientCallToObserverAdapter<Object> stream, Entry entry) {
        this.stream = stream;
        this.entry = entry;
    }

    /** The observer for the application to send to. Applications cast it, so it is of Dubbo's own class. */
    @SuppressWarnings("unchecked") // Its type of request is erased.
    static ClientCallToObserverAdapter<Object> before(ClientCallToObserverAdapter<Object> stream, Entry entry) {
        ClientCall call = new ConsumerRequests(stream, entry);
        try {
            return (ClientCallToObserverAdapter<Object>)
                    (NEW_OBSERVER.getParameterCount() == 1
                            ? NEW_OBSERVER.newInstance(call)
                            : NEW_OBSERVER.newInstance(call, true));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The constructor is public, and only sets fields", e);
        }
    }

    @Override
    public void sendMessage(Object request) {
        sent = true;
        stream.onNext(request);
    }

    @Override
    public void halfClose() {
        if (!sent) {
            entry.end(Outcome.IGNORED);
        }
        stream.onCompleted();
    }

    @Override
    public void cancelByLocal(Throwable cause) {
        entry.end(Outcome.IGNORED);
        stream.cancel(cause);
    }

    @Override
    public void start(RequestMetadata metadata, Listener listener) {
        throw new IllegalStateException("Dubbo starts the call behind this one");
    }

    @Override
    public boolean isReady() {
        return stream.isReady();
    }

    @Override
    public void request(int count) {
        stream.request(count);
    }

    @Override
    public boolean isAutoRequest() {
        return stream.isAutoRequestEnabled();
    }

    /** An observer can only turn this off. */
    @Override
    public void setAutoRequest(boolean enabled) {
        stream.disableAutoFlowControl();
    }

    @Override
    public void setAutoRequestWithInitial(int count) {
        stream.disableAutoRequestWithInitial(count);
    }

    @Override
    public void setCompression(String compression) {
        stream.setCompression(compression);
    }
}
