package io.sentinel.spring.client;

import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriBuilder;
import org.springframework.web.util.UriBuilderFactory;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriTemplateHandler;

/** Gives a URI template one form, whichever client and version of Spring reported it. */
final class UriTemplates {

    private UriTemplates() {}

    /** The template with the client's base URL, which only a RestClient from Spring 6.2 on adds by itself. */
    static @Nullable String withBase(@Nullable String template, UriTemplateHandler handler) {
        if (template == null) {
            return null;
        }
        if (!Address.of(template).origin().isEmpty()) {
            // A RestClient encodes the braces if it has the root URI of a RestTemplate.
            return template.replace("%7B", "{").replace("%7D", "}");
        }
        if (!(handler instanceof UriBuilderFactory factory)) {
            return template;
        }
        try {
            UriBuilder whole = factory.uriString(template);
            // This kind of builder would encode the braces too.
            return whole instanceof UriComponentsBuilder plain ? plain.build().toUriString() : whole.toUriString();
        } catch (RuntimeException unparsed) {
            // The handler has expanded the template in some way of its own, and a name must not fail the call.
            return template;
        }
    }
}
