package io.sentinel.internal.stat;

import io.sentinel.metric.Statistics;
import io.sentinel.metric.Totals;
import io.sentinel.spi.Caller;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cells of one resource. Callers beyond its capacity, or the engine's, share an overflow cell. */
public final class ResourceStats {

    private static final int LONGEST_ORIGIN = 256;
    private static final int LONGEST_ENTRANCE = 1024;
    private static final Caller ANYONE = new Caller(Statistics.OVERFLOW, Statistics.OVERFLOW, Statistics.OVERFLOW);

    private final String name;
    private final Capacity capacity;
    private final Map<Key, Cell> cells = new ConcurrentHashMap<>(2);

    /** Most resources have one caller, which is found here without hashing. */
    private volatile @Nullable Cell first;

    private Totals forgotten = Totals.ZERO;
    private boolean retired;
    private volatile int resourceType;
    private final AtomicInteger origins = new AtomicInteger();

    public ResourceStats(String name, Capacity capacity) {
        this.name = name;
        this.capacity = capacity;
    }

    /** The cell of a known caller; otherwise null, and {@link #addCell} is next. */
    public @Nullable Cell cell(Caller caller, boolean inbound) {
        Cell cell = first;
        return cell != null && cell.inbound() == inbound && same(cell.caller(), caller)
                ? cell
                : cells.get(new Key(caller, inbound));
    }

    @SuppressWarnings("ReferenceEquality") // A shortcut for the default caller.
    private static boolean same(Caller a, Caller b) {
        return a == b || a.equals(b);
    }

    /** Null if the resource has been dropped, and must be looked up again. */
    public @Nullable Cell addCell(Caller caller, boolean inbound, int type, @Nullable String calledFrom, long now) {
        if (type != 0 && type != resourceType) {
            resourceType = type;
        }
        Caller counted = caller;
        if (hasOrigin(caller)
                && (caller.origin().length() > LONGEST_ORIGIN
                        || origins.get() >= capacity.originsPerResource()
                        || !hasRoom())) {
            capacity.reached("origins");
            counted = new Caller(caller.context(), caller.entrance(), Statistics.OVERFLOW);
        }
        Cell cell = cells.get(new Key(counted, inbound));
        if (cell == null
                && (Math.max(caller.entrance().length(), caller.context().length()) > LONGEST_ENTRANCE || !hasRoom())) {
            capacity.reached("entrances");
            counted = ANYONE;
            cell = cells.get(new Key(counted, inbound));
        }
        return cell != null ? cell : create(new Key(counted, inbound), calledFrom, now);
    }

    /** A resource's first cell is free, so that a flood of origins elsewhere cannot hide it. */
    private boolean hasRoom() {
        return cells.isEmpty() || capacity.hasRoomForCaller();
    }

    private synchronized @Nullable Cell create(Key key, @Nullable String calledFrom, long now) {
        Cell cell = cells.get(key);
        if (cell == null && !retired) {
            cell = new Cell(name, key.caller(), key.inbound(), calledFrom, now);
            account(cell, 1);
            cells.put(key, cell);
            if (first == null) {
                first = cell;
            }
        }
        return cell;
    }

    /** Drops the cells that have been quiet for a minute.  */
    public synchronized void forgetIdle(long now) {
        for (Iterator<Cell> each = cells.values().iterator(); each.hasNext(); ) {
            Cell cell = each.next();
            Totals last = cell.retire(now);
            if (last != null) {
                each.remove();
                forgotten = forgotten.plus(last);
                account(cell, -1);
                if (cell.equals(first)) {
                    first = null;
                }
            }
        }
    }

    /** Called while the cell is not in the map. */
    private void account(Cell cell, int change) {
        if (hasOrigin(cell.caller())) {
            origins.addAndGet(change);
        }
        if (!cells.isEmpty()) {
            capacity.addCallers(change);
        }
    }

    private static boolean hasOrigin(Caller caller) {
        return !caller.origin().isEmpty() && !caller.origin().equals(Statistics.OVERFLOW);
    }

    synchronized Totals totals(long now) {
        return cells().map(cell -> cell.totals(now)).reduce(forgotten, Totals::plus);
    }

    /** Takes no further cell if it has none now, and says whether that is so. */
    public synchronized boolean retireIfEmpty() {
        retired = cells.isEmpty();
        return retired;
    }

    /** A resource that a rule names outlives its cells, and keeps their totals. */
    synchronized boolean wasCalled() {
        return !cells.isEmpty() || !forgotten.equals(Totals.ZERO);
    }

    String name() {
        return name;
    }

    int resourceType() {
        return resourceType;
    }

    Stream<Cell> cells() {
        return cells.values().stream();
    }

    private record Key(Caller caller, boolean inbound) {}
}
