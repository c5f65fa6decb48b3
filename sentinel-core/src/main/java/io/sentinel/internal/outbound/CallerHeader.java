package io.sentinel.internal.outbound;

import static io.sentinel.internal.EngineClock.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sentinel.spi.Priority;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReferenceArray;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads whom a request is for, as {@code priority;rank;tenant;source;minute;signature}. The signature is the first
 * 128 bits of an HMAC-SHA256 over the rest, so the secret itself never travels, and a header that leaks into a log is
 * soon worthless. Without a secret the header is the priority alone. It is thread-safe.
 */
@SuppressWarnings("EnumOrdinal") // Priorities are declared in their order.
final class CallerHeader {

    private static final String ALGORITHM = "HmacSHA256";
    private static final int SIGNATURE_BYTES = 16;
    private static final long MINUTE = 60 * SECOND;

    /** Room for a long request, and for clocks that nobody keeps in step. */
    private static final int VALID_MINUTES = 10;

    /** The source of a time-out that none of our services has bounded. Any other source is empty. */
    private static final String OUTSIDE = "outside";

    /** Anything longer is not ours, and is not worth computing a signature for. */
    private static final int LONGEST_HEADER = 100;

    /** The start and the multiplier of the 64-bit FNV-1a hash. */
    private static final long FNV_BASIS = 0xcbf29ce484222325L;

    private static final long FNV_PRIME = 0x100000001b3L;

    /** A {@link Mac} is costly to set up and not thread-safe, so a few are kept for reuse. */
    private static final int POOLED_MACS = 16;

    private static final List<Priority> PRIORITIES = List.of(Priority.values());
    private static final List<String> NAMES = PRIORITIES.stream()
            .map(priority -> priority.name().toLowerCase(Locale.ROOT))
            .toList();

    private final @Nullable SecretKeySpec key;
    private final AtomicReferenceArray<@Nullable Mac> macs = new AtomicReferenceArray<>(POOLED_MACS);

    /**
     * What a service that knows the secret has said.
     *
     * @param outsideDeadline whether the time-out is only what an outside client asked for
     */
    record Claims(Priority priority, int rank, @Nullable String tenant, boolean outsideDeadline) {}

    CallerHeader(@Nullable String secret) {
        this.key = secret == null ? null : new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
    }

    boolean signs() {
        return key != null;
    }

    String write(Priority priority, int rank, @Nullable String tenant, boolean outsideDeadline, long now) {
        String name = NAMES.get(priority.ordinal());
        if (key == null) {
            return name;
        }
        String claims = name
                + ';'
                + rank
                + ';'
                + (tenant == null ? "" : tenant)
                + ';'
                + (outsideDeadline ? OUTSIDE : "")
                + ';'
                + now / MINUTE
                + ';';
        return claims + new String(sign(claims), UTF_8);
    }

    /** How a tenant travels: short and plain whatever a client sent, and without giving away an API key. */
    static @Nullable String hash(@Nullable String tenant) {
        if (tenant == null || tenant.isEmpty()) {
            return null;
        }
        long hash = FNV_BASIS;
        for (int i = 0; i < tenant.length(); i++) {
            hash = (hash ^ tenant.charAt(i)) * FNV_PRIME;
        }
        return Long.toHexString(hash);
    }

    /** Whether the header, signed or not, asks for this priority. */
    static boolean asksFor(String header, Priority priority) {
        return header.startsWith(NAMES.get(priority.ordinal()));
    }

    /** Null unless the header was signed with our secret, and lately. */
    @Nullable
    Claims verify(String header, long now) {
        int signatureAt = header.lastIndexOf(';') + 1;
        if (key == null || signatureAt == 0 || header.length() > LONGEST_HEADER) {
            return null;
        }
        String claims = header.substring(0, signatureAt);
        if (!MessageDigest.isEqual(sign(claims), header.substring(signatureAt).getBytes(UTF_8))) {
            return null;
        }
        int rankAt = claims.indexOf(';') + 1;
        int tenantAt = claims.indexOf(';', rankAt) + 1;
        int sourceAt = claims.indexOf(';', tenantAt) + 1;
        int minuteAt = claims.indexOf(';', sourceAt) + 1;
        if (Math.abs(Long.parseLong(claims, minuteAt, signatureAt - 1, 10) - now / MINUTE) > VALID_MINUTES) {
            return null;
        }
        String tenant = claims.substring(tenantAt, sourceAt - 1);
        return new Claims(
                PRIORITIES.get(NAMES.indexOf(claims.substring(0, rankAt - 1))),
                Integer.parseInt(claims, rankAt, tenantAt - 1, 10),
                tenant.isEmpty() ? null : tenant,
                claims.startsWith(OUTSIDE, sourceAt));
    }

    private byte[] sign(String claims) {
        int slot = Thread.currentThread().hashCode() & (POOLED_MACS - 1);
        Mac pooled = macs.getAndSet(slot, null);
        Mac mac = pooled == null ? newMac() : pooled;
        byte[] signature = mac.doFinal(claims.getBytes(UTF_8));
        macs.lazySet(slot, mac);
        return Base64.getUrlEncoder().withoutPadding().encode(Arrays.copyOf(signature, SIGNATURE_BYTES));
    }

    private Mac newMac() {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no " + ALGORITHM, e);
        }
    }
}
