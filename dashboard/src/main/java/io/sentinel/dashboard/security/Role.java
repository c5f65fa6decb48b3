package io.sentinel.dashboard.security;

import java.util.List;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.authority.AuthorityUtils;

/** What someone may do. */
public enum Role {
    /** Reads everything but the accounts. */
    VIEWER,
    /** Also changes rules and manages accounts. */
    ADMIN;

    static Role of(boolean admin) {
        return admin ? ADMIN : VIEWER;
    }

    List<GrantedAuthority> authorities() {
        return this == ADMIN
                ? AuthorityUtils.createAuthorityList("ROLE_ADMIN", "ROLE_VIEWER")
                : AuthorityUtils.createAuthorityList("ROLE_VIEWER");
    }
}
