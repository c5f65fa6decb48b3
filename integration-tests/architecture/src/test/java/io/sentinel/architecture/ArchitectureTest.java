package io.sentinel.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sentinel.ContextUtil;
import io.sentinel.SphO;
import io.sentinel.SphU;
import io.sentinel.Tracer;
import io.sentinel.rule.Rule;
import io.sentinel.spi.Guard;
import io.sentinel.spi.Permit;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The lines between the libraries' modules and packages. */
class ArchitectureTest {

    private static final JavaClasses LIBRARIES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sentinel");

    private static final DescribedPredicate<JavaClass> IN_CORE = inModules("/sentinel-core[/-]");
    private static final DescribedPredicate<JavaClass> IN_STARTERS = inModules("/sentinel-[a-z-]*spring-boot-");
    private static final DescribedPredicate<JavaClass> IN_ADAPTERS =
            not(IN_CORE).and(not(IN_STARTERS));

    /** The core's internal packages that any feature may build on. Every other one is a feature. */
    private static final Set<String> SHARED =
            Set.of("access", "algorithm", "cluster", "engine", "keys", "log", "rules", "stat");

    private static DescribedPredicate<JavaClass> inModules(String regex) {
        Pattern location = Pattern.compile(regex);
        return DescribedPredicate.describe(
                "are in " + regex,
                type -> type.getSource()
                        .filter(source ->
                                location.matcher(source.getUri().toString()).find())
                        .isPresent());
    }

    @Test
    void theCoreNeedsOnlyTheJdk() {
        classes()
                .that(IN_CORE)
                .should()
                .onlyDependOnClassesThat(IN_CORE.or(resideInAnyPackage(
                        "java..", "javax.crypto..", "com.sun.management", "org.jspecify..", "io.sentinel..", "")))
                .check(LIBRARIES);
    }

    @Test
    void nothingOutsideTheCoreUsesItsInternals() {
        noClasses()
                .that(not(IN_CORE))
                .should()
                .dependOnClassesThat(resideInAPackage("io.sentinel.internal.."))
                .check(LIBRARIES);
    }

    @Test
    void theCoresFeaturesDoNotKnowEachOther() {
        slices().matching("io.sentinel.internal.(*)..")
                .that(DescribedPredicate.describe("are features", slice -> !SHARED.contains(slice.getNamePart(1))))
                .should()
                .notDependOnEachOther()
                .check(LIBRARIES);
    }

    @Test
    void whatFeaturesShareKnowsNoFeature() {
        DescribedPredicate<JavaClass> shared = resideInAPackage("io.sentinel.internal")
                .or(resideInAnyPackage(SHARED.stream()
                        .map(name -> "io.sentinel.internal." + name + "..")
                        .toArray(String[]::new)));
        noClasses()
                .that(shared)
                .should()
                .dependOnClassesThat(resideInAPackage("io.sentinel.internal..").and(not(shared)))
                .check(LIBRARIES);
    }

    /** They run on specs. A bean is only handed back, in a refusal or a report. */
    @Test
    void guardsAndAlgorithmsReadNoBean() {
        noClasses()
                .that(resideInAPackage("io.sentinel.internal..")
                        .and(assignableTo(Guard.class)
                                .or(assignableTo(Permit.class))
                                .or(assignableTo("io.sentinel.internal.keys.KeyState"))))
                .should()
                .callMethodWhere(target(owner(assignableTo(Rule.class))))
                .check(LIBRARIES);
    }

    @Test
    void adaptersAreGivenTheirEngine() {
        noClasses()
                .that(IN_ADAPTERS)
                .should()
                .dependOnClassesThat(belongToAnyOf(SphU.class, SphO.class, Tracer.class, ContextUtil.class)
                        .or(resideInAPackage("io.sentinel.manager")))
                .check(LIBRARIES);
    }

    @Test
    void adaptersDoNotNeedSpringBoot() {
        noClasses()
                .that(IN_ADAPTERS)
                .should()
                .dependOnClassesThat(resideInAPackage("org.springframework.boot.."))
                .check(LIBRARIES);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(LIBRARIES);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(LIBRARIES.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }
}
