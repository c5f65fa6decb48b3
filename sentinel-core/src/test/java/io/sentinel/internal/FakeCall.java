package io.sentinel.internal;

import io.sentinel.spi.Call;
import io.sentinel.spi.Caller;
import io.sentinel.spi.Priority;
import io.sentinel.spi.RequestParts;

/** A call to {@code r} that has only a weight and a time, for tests that need no engine. */
public record FakeCall(int count, long nanos, boolean mayOverdraw) implements Call {

    public static final long MS = 1_000_000;
    public static final long SECOND = 1000 * MS;

    /** When the tests begin: the start of a minute. */
    public static final long T = 1_800_000_000 * SECOND;

    public static FakeCall at(long nanos) {
        return new FakeCall(1, nanos, false);
    }

    @Override
    public String resource() {
        return "r";
    }

    @Override
    public Caller caller() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean inbound() {
        return false;
    }

    @Override
    public boolean prioritized() {
        return false;
    }

    @Override
    public Priority priority() {
        return Priority.NORMAL;
    }

    @Override
    public int argumentCount() {
        return 0;
    }

    @Override
    public Object argument(int index) {
        throw new IndexOutOfBoundsException(index);
    }

    @Override
    public RequestParts request() {
        throw new UnsupportedOperationException();
    }
}
