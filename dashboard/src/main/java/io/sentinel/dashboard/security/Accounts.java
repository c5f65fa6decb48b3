package io.sentinel.dashboard.security;

import io.sentinel.dashboard.DashboardProperties;
import io.sentinel.dashboard.storage.Database;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.crypto.factory.PasswordEncoderFactories;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Service;

/**
 * The accounts that log in with a password. Those in the settings belong to this dashboard alone and are never stored,
 * so that one with the default password cannot open another on the same database.
 */
@Service
public class Accounts {

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._@+-]{0,49}");
    private static final int MIN_PASSWORD_LENGTH = 8;

    /** All that bcrypt reads. */
    private static final int MAX_PASSWORD_BYTES = 72;

    private static final int STAMP_ITERATIONS = 100_000;

    private final JdbcClient jdbc;
    private final Database database;
    private final PasswordEncoder hashes = PasswordEncoderFactories.createDelegatingPasswordEncoder();
    private final Map<String, Configured> configured = new LinkedHashMap<>();
    private final Map<Configured, String> configuredStamps = new ConcurrentHashMap<>();

    Accounts(JdbcClient jdbc, Database database, DashboardProperties properties) {
        this.jdbc = jdbc;
        this.database = database;
        DashboardProperties.Auth auth = properties.auth();
        configured.put(auth.username(), new Configured(auth.password(), Role.ADMIN));
        if (!auth.viewerPassword().isEmpty()) {
            configured.put(auth.viewerUsername(), new Configured(auth.viewerPassword(), Role.VIEWER));
        }
    }

    /** An account as the pages list it. One from the settings can be changed only there. */
    public record Account(String name, Role role, boolean fromSettings) {}

    /** Why a change was not made. */
    public enum Refusal {
        BAD_NAME,
        NAME_TAKEN,
        BAD_PASSWORD,
        NO_SUCH_ACCOUNT
    }

    /** Those from the settings first, and then by name. */
    public List<Account> list() {
        Stream<Account> stored = jdbc
                .sql("select name, is_admin from account order by name")
                .query((row, n) -> new Account(row.getString(1), Role.of(row.getBoolean(2)), false))
                .list()
                .stream();
        return Stream.concat(
                        configured.entrySet().stream()
                                .map(each -> new Account(
                                        each.getKey(), each.getValue().role(), true)),
                        stored)
                .toList();
    }

    public Optional<Refusal> add(String name, String password, Role role) {
        if (!NAME.matcher(name).matches()) {
            return Optional.of(Refusal.BAD_NAME);
        }
        if (configured.containsKey(name)) {
            return Optional.of(Refusal.NAME_TAKEN);
        }
        return isAcceptable(password)
                ? change(
                        Refusal.NAME_TAKEN,
                        "insert into account values (?, ?, ?, ?) on conflict do nothing",
                        name,
                        hash(password),
                        role == Role.ADMIN,
                        newStamp())
                : Optional.of(Refusal.BAD_PASSWORD);
    }

    /** Ends the account's sessions. */
    public Optional<Refusal> setPassword(String name, String password) {
        return isAcceptable(password)
                ? change(
                        Refusal.NO_SUCH_ACCOUNT,
                        "update account set password_hash = ?, stamp = ? where name = ?",
                        hash(password),
                        newStamp(),
                        key(name))
                : Optional.of(Refusal.BAD_PASSWORD);
    }

    /** Ends the account's sessions. */
    public Optional<Refusal> setRole(String name, Role role) {
        return change(
                Refusal.NO_SUCH_ACCOUNT,
                "update account set is_admin = ?, stamp = ? where name = ?",
                role == Role.ADMIN,
                newStamp(),
                key(name));
    }

    /** Ends the account's sessions. */
    public Optional<Refusal> remove(String name) {
        return change(Refusal.NO_SUCH_ACCOUNT, "delete from account where name = ?", key(name));
    }

    /** Whether this is someone whose password is in the database, and who can therefore change it. */
    public boolean isStored(@Nullable Authentication login) {
        return login != null
                && login.getPrincipal() instanceof Holder holder
                && !configured.containsKey(holder.getUsername());
    }

    private Optional<Refusal> change(Refusal ifNoRow, String sql, Object... values) {
        return database.durably(() -> jdbc.sql(sql).params(values).update()) == 1
                ? Optional.empty()
                : Optional.of(ifNoRow);
    }

    UserDetails load(String name) {
        return find(name).orElseThrow(() -> new UsernameNotFoundException("No such account"));
    }

    /** Whether the account is still as it was when this holder logged in. */
    boolean isCurrent(Holder holder) {
        return find(holder.getUsername())
                .filter(now -> now.stamp.equals(holder.stamp))
                .isPresent();
    }

    private Optional<Holder> find(String name) {
        Configured account = configured.get(name);
        if (account != null) {
            // A plain password is compared as it is: hashing it would slow every REST call by 100 ms.
            String password =
                    account.password().startsWith("{bcrypt}") ? account.password() : "{noop}" + account.password();
            return Optional.of(new Holder(
                    name, password, account.role(), configuredStamps.computeIfAbsent(account, this::stampOf)));
        }
        return jdbc.sql("select password_hash, is_admin, stamp from account where name = ?")
                .param(key(name))
                .query((row, n) -> new Holder(name, row.getString(1), Role.of(row.getBoolean(2)), row.getString(3)))
                .optional();
    }

    /** The same on every dashboard with these settings. Sessions store it, so it is a slow hash. */
    private String stampOf(Configured account) {
        byte[] salt = (database.identity() + account.role()).getBytes(StandardCharsets.UTF_8);
        try {
            return HexFormat.of()
                    .formatHex(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(
                                    new PBEKeySpec(account.password().toCharArray(), salt, STAMP_ITERATIONS, 256))
                            .getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK has no PBKDF2", e);
        }
    }

    /** Text that is no name matches no row, and may hold what PostgreSQL rejects. */
    private static String key(String name) {
        return NAME.matcher(name).matches() ? name : "";
    }

    private static boolean isAcceptable(String password) {
        return password.length() >= MIN_PASSWORD_LENGTH
                && password.getBytes(StandardCharsets.UTF_8).length <= MAX_PASSWORD_BYTES;
    }

    private String hash(String password) {
        return Objects.requireNonNull(hashes.encode(password));
    }

    private static String newStamp() {
        return UUID.randomUUID().toString();
    }

    private record Configured(String password, Role role) {}

    /** Whoever has logged in to an account. A session stores it, without the password. */
    static final class Holder extends User {
        private static final long serialVersionUID = 1L;

        private final String stamp;

        Holder(String name, String password, Role role, String stamp) {
            super(name, password, role.authorities());
            this.stamp = stamp;
        }
    }
}
