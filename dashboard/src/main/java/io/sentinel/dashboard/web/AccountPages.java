package io.sentinel.dashboard.web;

import io.sentinel.dashboard.security.Accounts;
import io.sentinel.dashboard.security.Accounts.Refusal;
import io.sentinel.dashboard.security.Role;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationDetailsSource;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The accounts, for admins, and the page on which anyone changes their own password. */
@Controller
class AccountPages {

    private final Accounts accounts;
    private final AuthenticationProvider logins;
    private final AuthenticationDetailsSource<HttpServletRequest, String> addresses;

    AccountPages(
            Accounts accounts,
            AuthenticationProvider logins,
            AuthenticationDetailsSource<HttpServletRequest, String> addresses) {
        this.accounts = accounts;
        this.logins = logins;
        this.addresses = addresses;
    }

    @GetMapping("/accounts")
    ModelAndView list() {
        return new ModelAndView("accounts").addObject("accounts", accounts.list());
    }

    @PostMapping("/accounts")
    ModelAndView add(
            @RequestParam String name,
            @RequestParam String password,
            @RequestParam Role role,
            RedirectAttributes redirect) {
        Optional<Refusal> refusal = accounts.add(name.strip(), password, role);
        ModelAndView page = after(refusal, "accountAdded", redirect);
        return refusal.isEmpty() ? page : page.addObject("typedName", name).addObject("typedRole", role.name());
    }

    @PostMapping("/accounts/password")
    ModelAndView setPassword(@RequestParam String name, @RequestParam String password, RedirectAttributes redirect) {
        return after(accounts.setPassword(name, password), "accountChanged", redirect);
    }

    @PostMapping("/accounts/role")
    ModelAndView setRole(@RequestParam String name, @RequestParam Role role, RedirectAttributes redirect) {
        return after(accounts.setRole(name, role), "accountChanged", redirect);
    }

    @PostMapping("/accounts/remove")
    ModelAndView remove(@RequestParam String name, RedirectAttributes redirect) {
        return after(accounts.remove(name), "accountRemoved", redirect);
    }

    private ModelAndView after(Optional<Refusal> refusal, String notice, RedirectAttributes redirect) {
        if (refusal.isPresent()) {
            return refused(list(), "accounts." + refusal.get());
        }
        redirect.addFlashAttribute("notice", notice);
        return new ModelAndView("redirect:/accounts");
    }

    @GetMapping("/password")
    ModelAndView ownPassword(Authentication user) {
        if (!accounts.isStored(user)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND);
        }
        return new ModelAndView("password");
    }

    /** The current password counts as a login, so that guessing it is slowed down here too. */
    @PostMapping("/password")
    ModelAndView changeOwnPassword(
            @RequestParam String current,
            @RequestParam String password,
            Authentication user,
            HttpServletRequest request) {
        ModelAndView page = ownPassword(user);
        UsernamePasswordAuthenticationToken attempt =
                UsernamePasswordAuthenticationToken.unauthenticated(user.getName(), current);
        attempt.setDetails(addresses.buildDetails(request));
        try {
            logins.authenticate(attempt);
        } catch (AuthenticationException e) {
            return refused(page, e instanceof LockedException ? "login.wait" : "password.wrong");
        }
        return accounts.setPassword(user.getName(), password)
                .map(refusal -> refused(page, "accounts." + refusal))
                .orElseGet(() -> new ModelAndView("redirect:/login?changed"));
    }

    private static ModelAndView refused(ModelAndView page, String message) {
        page.setStatus(HttpStatus.BAD_REQUEST);
        return page.addObject("fault", message);
    }
}
