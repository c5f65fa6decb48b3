package io.sentinel.datasource;

import io.sentinel.rule.FieldTable;
import io.sentinel.rule.FieldType;
import io.sentinel.rule.RuleField;
import io.sentinel.rule.RuleType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides whether a field that an object does not have may be ignored. It may not if its author must have expected an
 * effect: when it is a real field misspelt, in another unit or under another name, or when it belongs elsewhere and
 * is not at its default there. The last also finds a document of the wrong type, and a line indented too far.
 * Only Alibaba's tools add fields of their own, so in a type of rule that Alibaba lacks, no field is ignored.
 */
final class UnknownFields {

    /** What dashboards and other clients write beside a rule, though it resembles a field. */
    private static final Set<String> BOOKKEEPING = Set.of("id", "ip", "app", "index", "source", "items");

    /** Names for one idea. They are compared without their units. */
    private static final List<Set<String>> TWINS = Stream.of(
                    "interval duration timewindow statinterval window windowinterval period per intervalunit timeunit unit",
                    "maxqueueingtime maxqueueingtimeout maxwait maxwaittime queuetimeout timeout",
                    "burst burstcount burstsize",
                    "warmupperiod warmup warmuptime",
                    "controlbehavior behavior behaviour",
                    "limitapp origin origins",
                    "clustermode cluster",
                    "paramitem param",
                    "paramflowitemlist paramflowitems paramflowitem paramitemlist",
                    "minrequestamount minrequests minrequest mincalls",
                    "slowratiothreshold slowratio",
                    "regex isregex",
                    "highestcpuusage cpu cpuusage maxcpu avgcpu",
                    "highestsystemload load systemload maxload avgload",
                    "avgrt rt maxrt",
                    "maxthread thread threads concurrency")
            .map(names -> Set.of(names.split(" ", -1)))
            .toList();

    private static final Pattern UNIT =
            Pattern.compile("(?<=...)(?:in)?(?:ms|millis|milliseconds|secs?|seconds?|mins?|minutes?|hours?|days?)$");

    /** Where a stray field may belong. Our own types are left out, so that a new one breaks no existing document. */
    private static final List<Shape> OWNERS = RuleType.values().stream()
            .<FieldTable<?>>map(RuleType::table)
            .filter(FieldTable::isKnownToAlibaba)
            .flatMap(UnknownFields::withParts)
            .distinct()
            .map(Shape::new)
            .toList();

    /** Of the real fields, which every unknown one is compared with. */
    private static final Map<String, String> STEMS = OWNERS.stream()
            .flatMap(shape -> shape.keys().stream())
            .distinct()
            .collect(Collectors.toUnmodifiableMap(key -> key, UnknownFields::withoutUnit));

    private static final Set<String> UNSET = Set.of("0", "0.0", "-1", "-1.0", "false");
    private static final Set<String> MEANT_AT_ZERO = Set.of("count", "paramidx");
    private static final int LONGEST_KEY = 64;
    private static final int LONGEST_WITH_ONE_SLIP = 7;

    private UnknownFields() {}

    static void judge(Shape shape, Node.Member member, String prefix, Findings findings) {
        String key = Texts.key(member.name());
        boolean lenient = shape.table().isKnownToAlibaba();
        if ((lenient && (key.length() > LONGEST_KEY || BOOKKEEPING.contains(key))) || asksForNothing(member.value())) {
            return;
        }
        List<Shape> owners =
                OWNERS.stream().filter(other -> other.keys().contains(key)).toList();
        String stem = stem(key);
        Set<String> twins =
                TWINS.stream().filter(names -> names.contains(stem)).findFirst().orElse(Set.of(stem));
        List<String> meant = shape.keys().stream()
                .filter(real -> twins.contains(stem(real)) || (owners.isEmpty() && isMisspelling(key, stem, real)))
                .map(shape::nameOf)
                .toList();
        String head = key.split("[.\\[:=]", 2)[0];
        String advice;
        if (!meant.isEmpty()) {
            advice = "use " + String.join(" or ", meant);
        } else if (shape.keys().contains(head)) {
            advice = "write " + shape.nameOf(head) + " alone, and then its value or its own fields";
        } else if (!lenient) {
            advice = shape.keys().stream().map(shape::nameOf).collect(Collectors.joining(", ", "use one of ", ""));
        } else if (!owners.isEmpty() && !isUnset(key, member.value(), owners)) {
            advice = "it belongs in "
                    + owners.stream().map(owner -> owner.table().title()).collect(Collectors.joining(" or "));
        } else {
            return;
        }
        findings.add(
                member.line(),
                meant.size() == 1 ? prefix + meant.get(0) : "",
                prefix + Texts.printable(member.name()) + " (" + member.value().shown() + ") is not a field of "
                        + shape.table().title() + "; " + advice);
    }

    private static Stream<FieldTable<?>> withParts(FieldTable<?> table) {
        return Stream.concat(
                Stream.of(table),
                table.fields().stream()
                        .<FieldType<?>>map(RuleField::type)
                        .<FieldType<?>>map(
                                type -> type.kind() == FieldType.Kind.LIST || type.kind() == FieldType.Kind.SET
                                        ? type.item()
                                        : type)
                        .filter(type -> type.kind() == FieldType.Kind.OBJECT)
                        .map(FieldType::table));
    }

    private static boolean asksForNothing(Node value) {
        return value.items().isEmpty();
    }

    private static String stem(String key) {
        String known = STEMS.get(key);
        return known != null ? known : withoutUnit(key);
    }

    private static String withoutUnit(String key) {
        return UNIT.matcher(key).replaceFirst("");
    }

    private static boolean isUnset(String key, Node value, List<Shape> owners) {
        boolean off =
                value instanceof Node.Scalar && UNSET.contains(value.shown().replace("\"", ""));
        // A cluster configuration does nothing without clusterMode, which is judged itself.
        return !MEANT_AT_ZERO.contains(key)
                && (off
                        || key.equals("clusterconfig")
                        || owners.stream().anyMatch(owner -> owner.isDefault(key, value)));
    }

    private static boolean isMisspelling(String key, String stem, String real) {
        int allowed = real.length() <= LONGEST_WITH_ONE_SLIP ? 1 : 2;
        return !real.equals("id") && (isWithin(allowed, key, real, 0, 0) || isWithin(1, stem, stem(real), 0, 0));
    }

    /** Whether the rest of {@code a} becomes that of {@code b} by adding, dropping, changing or swapping letters. */
    private static boolean isWithin(int slips, String a, String b, int fromA, int fromB) {
        int i = fromA;
        int j = fromB;
        while (i < a.length() && j < b.length() && a.charAt(i) == b.charAt(j)) {
            i++;
            j++;
        }
        if (i == a.length() || j == b.length()) {
            return (a.length() - i) + (b.length() - j) <= slips;
        }
        boolean swapped = a.regionMatches(i + 1, b, j, 1) && a.regionMatches(i, b, j + 1, 1);
        return slips > 0
                && (isWithin(slips - 1, a, b, i + 1, j + 1)
                        || isWithin(slips - 1, a, b, i + 1, j)
                        || isWithin(slips - 1, a, b, i, j + 1)
                        || (swapped && isWithin(slips - 1, a, b, i + 2, j + 2)));
    }
}
