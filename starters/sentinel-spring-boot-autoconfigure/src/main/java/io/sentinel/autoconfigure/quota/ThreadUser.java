package io.sentinel.autoconfigure.quota;

import io.sentinel.rule.GatewayParamFlowItem;
import io.sentinel.spi.RequestParts;
import io.sentinel.spring.http.Users;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** The user whom Spring Security has authenticated on the calling thread. */
final class ThreadUser implements RequestParts {

    @Override
    public @Nullable String read(GatewayParamFlowItem.Part part, String name) {
        return null;
    }

    @Override
    public @Nullable String principal() {
        Principal user = Users.onThisThread();
        return user == null ? null : user.getName();
    }

    @Override
    public @Nullable String claim(String name) {
        return Users.claimOf(Users.onThisThread(), name);
    }
}
