package io.sentinel.internal.overload;

/** The calls of each class that asked for a place, and how many of them all were refused. */
record Demand(double critical, double normal, double sheddable, double refused) {

    static final Demand NONE = new Demand(0, 0, 0, 0);

    /** Classes that ask for less than this share of what is admitted are sure to fit. */
    private static final double FITS = 0.9;

    /** The share of the limit that leaves the last places to a higher class, and still keeps the workers busy. */
    private static final double YIELDING = 0.75;

    Demand plus(Demand more, double keep) {
        return new Demand(
                critical * keep + more.critical,
                normal * keep + more.normal,
                sheddable * keep + more.sheddable,
                refused * keep + more.refused);
    }

    double admittedShare() {
        return refused == 0 ? 1 : Math.max(0, 1 - refused / offered());
    }

    double offered() {
        return critical + normal + sheddable;
    }

    /**
     * Gives {@code limit} to the highest class that does not fit, {@code generous} to those above it and less to those
     * below. Fixed shares would not do: were all calls critical, they would have a looser limit and no probe could work.
     */
    Round.Limits limits(int limit, int generous) {
        double room = FITS * (offered() - refused);
        int yielding = (int) Math.ceil(YIELDING * limit);
        if (critical > room) {
            return new Round.Limits(limit, yielding, (int) Math.ceil(YIELDING * yielding), admittedShare());
        }
        return critical + normal > room || sheddable == 0
                ? new Round.Limits(generous, limit, yielding, admittedShare())
                : new Round.Limits(2 * generous, generous, limit, admittedShare());
    }
}
