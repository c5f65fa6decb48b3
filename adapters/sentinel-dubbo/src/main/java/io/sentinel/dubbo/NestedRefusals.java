package io.sentinel.dubbo;

import io.sentinel.block.BlockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Prepares an application's own exception for the wire when it holds a refusal. A consumer that lacks our class, or
 * does not allow it, would fail to decode the reply and call again.
 */
final class NestedRefusals {

    private static final int DEPTH_SEARCHED = 10;

    private NestedRefusals() {}

    /** A refusal among the causes and the suppressed exceptions of {@code error}. */
    static @Nullable BlockException in(@Nullable Throwable error) {
        try {
            return find(error, DEPTH_SEARCHED).orElse(null);
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    private static Optional<BlockException> find(@Nullable Throwable error, int depth) {
        if (error == null || depth == 0) {
            return Optional.empty();
        }
        if (error instanceof BlockException refusal) {
            return Optional.of(refusal);
        }
        Optional<BlockException> found = find(error.getCause(), depth - 1);
        for (Throwable suppressed : error.getSuppressed()) {
            found = found.or(() -> find(suppressed, depth - 1));
        }
        return found;
    }

    /**
     * A copy of {@code error} with a JDK exception in the place of each refusal, or null if it is not serializable. An
     * exception's cause cannot be changed, and serialization is the only way to copy a class that is not known here.
     */
    @SuppressWarnings("BanSerializableRead") // It reads only what it has just written.
    static @Nullable Throwable replacedIn(Throwable error) {
        Map<String, Class<?>> written = new HashMap<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
                {
                    enableReplaceObject(true);
                }

                @Override
                protected Object replaceObject(Object object) {
                    return object instanceof BlockException refusal ? RefusalCodec.plain(refusal) : object;
                }

                @Override
                protected void annotateClass(Class<?> type) {
                    written.put(type.getName(), type);
                }
            }) {
                out.writeObject(error);
            }
            try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
                @Override
                protected @Nullable Class<?> resolveClass(ObjectStreamClass type) {
                    return written.get(type.getName());
                }
            }) {
                return (Throwable) in.readObject();
            }
        } catch (IOException | ClassNotFoundException | RuntimeException notSerializable) {
            return null;
        }
    }
}
