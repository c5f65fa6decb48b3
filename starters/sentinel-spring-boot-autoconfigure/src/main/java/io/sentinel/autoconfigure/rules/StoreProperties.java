package io.sentinel.autoconfigure.rules;

import io.sentinel.datasource.Converter;
import io.sentinel.datasource.RuleFormat;
import io.sentinel.rule.RuleType;
import io.sentinel.spi.RuleSource;
import java.util.Optional;

/** The keys that every kind of store has. A subclass adds its own, and makes the source. */
public abstract class StoreProperties {

    /** Type of the rules: flow, degrade, param-flow, system, authority, quota, call, gw-flow or gw-api-group. Required. */
    private String ruleType = "";

    /** Syntax of the document: json, yaml, xml, or custom for a converter. By default, what its name says. */
    private String dataType = "";

    /** Converter from the document's text to rules. The bean of that class is used, or else one is made. */
    private String converterClass = "";

    StoreProperties() {}

    /**
     * Makes the source without starting it.
     *
     * @throws IllegalArgumentException if a key is wrong, with a message that begins with that key
     */
    abstract RuleSource create(Common common);

    public String getRuleType() {
        return ruleType;
    }

    public void setRuleType(String ruleType) {
        this.ruleType = ruleType;
    }

    public String getDataType() {
        return dataType;
    }

    public void setDataType(String dataType) {
        this.dataType = dataType;
    }

    public String getConverterClass() {
        return converterClass;
    }

    public void setConverterClass(String converterClass) {
        this.converterClass = converterClass;
    }

    /**
     * What the shared keys have come to.
     *
     * @param name of the rules' owner
     * @param format empty if there is a converter, or the document's name is to decide
     * @param nacosServerAddr for the Nacos sources that name no server
     */
    record Common(
            String name,
            RuleType<?> type,
            Optional<RuleFormat> format,
            Optional<Converter<String, ?>> converter,
            ClassLoader classLoader,
            String nacosServerAddr) {}
}
