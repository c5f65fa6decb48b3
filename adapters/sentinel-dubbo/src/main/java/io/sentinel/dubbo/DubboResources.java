package io.sentinel.dubbo;

import io.sentinel.EntryType;
import io.sentinel.JvmSettings;
import java.util.HashSet;
import java.util.Set;
import org.apache.dubbo.rpc.model.ModuleModel;
import org.apache.dubbo.rpc.model.ModuleServiceRepository;

/** Lists the resources of the services that a Dubbo module exports or refers to, called or not. */
public final class DubboResources {

    private final ModuleModel module;
    private final ResourceNames provided;
    private final ResourceNames consumed;

    public DubboResources(ModuleModel module) {
        JvmSettings settings = JvmSettings.load();
        this.module = module;
        this.provided = new ResourceNames(EntryType.IN, settings);
        this.consumed = new ResourceNames(EntryType.OUT, settings);
    }

    /** Those of this moment. A generic service has methods only if its interface is on the class path. */
    public Set<String> names() {
        ModuleServiceRepository services = module.getServiceRepository();
        Set<String> names = new HashSet<>();
        services.getExportedServices().forEach(service -> names.addAll(provided.of(service)));
        services.getReferredServices().forEach(service -> names.addAll(consumed.of(service)));
        return names;
    }
}
