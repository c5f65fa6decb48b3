package io.sentinel.internal.rules;

import io.sentinel.internal.Services;
import io.sentinel.rule.RuleOwner;
import io.sentinel.spi.RuleSource;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The sources that are attached to one engine's rules, one for each owner. Thread-safe. */
public final class AttachedSources {

    private final Services services;
    private final Map<RuleOwner, AttachedSource> attached = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public AttachedSources(Services services) {
        this.services = services;
    }

    /** Starts the source in place of any with the same owner. One that fails to start is closed. */
    public void attach(RuleSource source, RuleLoader target) {
        AttachedSource attachment = new AttachedSource(source, target, services);
        AttachedSource previous = attached.put(attachment.owner(), attachment);
        if (previous != null) {
            previous.close();
        }
        if (closed) {
            detach(attachment);
            return;
        }
        try {
            source.start(attachment);
        } catch (RuntimeException | Error e) {
            attached.remove(attachment.owner(), attachment);
            attachment.close();
            throw e;
        }
    }

    /** In the order of their names. */
    public Stream<AttachedSource> all() {
        return attached.values().stream()
                .sorted(Comparator.comparing(source -> source.owner().name()));
    }

    /** Takes over the sources whose owners have none here, which then deliver to {@code target}. */
    public void adopt(AttachedSources earlier, RuleLoader target) {
        earlier.attached.forEach((owner, attachment) -> {
            if (attached.putIfAbsent(owner, attachment) == null) {
                earlier.attached.remove(owner);
                attachment.redirect(target);
            }
        });
    }

    public void close() {
        closed = true;
        attached.values().forEach(this::detach);
    }

    /** Closes a source once, whichever thread comes first. */
    private void detach(AttachedSource attachment) {
        if (attached.remove(attachment.owner(), attachment)) {
            attachment.close();
        }
    }
}
