package io.sentinel.benchmarks.overload.graph;

import com.alibaba.csp.sentinel.util.AssertUtil;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.Type;

/**
 * Puts Alibaba Sentinel's released jar on virtual time. It reads the time through one static method, so a class of that
 * name is defined before the real one can load. A mock would do the same, far too slowly for millions of calls.
 */
public final class AlibabaClock {

    /** Its state is static, so each run starts long after the one before. */
    private static final long BETWEEN_RUNS_MILLIS = 7_200_000;

    private static @Nullable VirtualTime time;
    private static long offsetMillis;

    private AlibabaClock() {}

    /** Called by the class that stands in for Alibaba's clock. */
    public static long currentTimeMillis() {
        return time == null ? 0 : time.currentTimeMillis() + offsetMillis;
    }

    /** Says whether this is a new run. */
    static boolean follow(VirtualTime next) {
        if (next.equals(time)) {
            return false;
        }
        if (time == null) {
            replaceTheirs();
        }
        time = next;
        offsetMillis += BETWEEN_RUNS_MILLIS;
        return true;
    }

    private static void replaceTheirs() {
        ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.visit(
                Opcodes.V17,
                Opcodes.ACC_PUBLIC,
                "com/alibaba/csp/sentinel/util/TimeUtil",
                null,
                "java/lang/Object",
                null);
        MethodVisitor method =
                type.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, "currentTimeMillis", "()J", null, null);
        method.visitMethodInsn(
                Opcodes.INVOKESTATIC, Type.getInternalName(AlibabaClock.class), "currentTimeMillis", "()J", false);
        method.visitInsn(Opcodes.LRETURN);
        method.visitMaxs(0, 0);
        try {
            MethodHandles.privateLookupIn(AssertUtil.class, MethodHandles.lookup())
                    .defineClass(type.toByteArray());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot replace Alibaba Sentinel's clock", e);
        }
    }
}
