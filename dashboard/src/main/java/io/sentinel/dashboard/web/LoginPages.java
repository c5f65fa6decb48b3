package io.sentinel.dashboard.web;

import io.sentinel.dashboard.DashboardProperties;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseBody;

/** What anyone may open. */
@Controller
class LoginPages {

    private final boolean hasProvider;

    LoginPages(DashboardProperties properties) {
        this.hasProvider = properties.auth().oidc().enabled();
    }

    @GetMapping("/login")
    String login(Model model) {
        model.addAttribute("hasProvider", hasProvider);
        return "login";
    }

    record Session(boolean loggedIn, String csrfToken) {}

    /** A page asks this before it sends a form, because the session that it was opened in may be over. */
    @GetMapping("/session")
    @ResponseBody
    Session session(@Nullable Principal user, CsrfToken csrf) {
        return new Session(user != null, csrf.getToken());
    }
}
