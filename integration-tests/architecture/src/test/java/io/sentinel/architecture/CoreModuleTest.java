package io.sentinel.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sentinel.Sentinel;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The core on the module path. */
class CoreModuleTest {

    private static final String NAME = "io.sentinel.core";

    @Test
    void itExportsEveryPackageButTheInternalOnes() throws Exception {
        ModuleDescriptor descriptor = load().getDescriptor();

        assertThat(descriptor.isAutomatic()).isFalse();
        assertThat(descriptor.exports().stream().map(ModuleDescriptor.Exports::source))
                .containsExactlyInAnyOrderElementsOf(descriptor.packages().stream()
                        .filter(name -> !name.startsWith("io.sentinel.internal"))
                        .toList());
    }

    /** An engine looks for each kind of extension as it starts, which fails for one that the module does not declare. */
    @Test
    void anEngineRunsThereWithTheJdkAlone() throws Exception {
        Class<?> sentinel = Class.forName(load(), Sentinel.class.getName());
        Object builder = sentinel.getMethod("builder").invoke(null);
        try (AutoCloseable engine =
                (AutoCloseable) builder.getClass().getMethod("build").invoke(builder)) {
            sentinel.getMethod("register").invoke(engine);
            sentinel.getMethod("start").invoke(engine);

            assertThat(sentinel.getMethod("entry", String.class).invoke(engine, "search"))
                    .isNotNull();
        }
    }

    private static Module load() throws Exception {
        Path core = Path.of(Sentinel.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Configuration configuration =
                ModuleLayer.boot().configuration().resolve(ModuleFinder.of(core), ModuleFinder.of(), Set.of(NAME));
        return ModuleLayer.boot()
                .defineModulesWithOneLoader(configuration, ClassLoader.getPlatformClassLoader())
                .findModule(NAME)
                .orElseThrow();
    }
}
