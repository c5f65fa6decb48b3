/** Guards the routes and API groups of Spring Cloud Gateway's WebFlux server. The MVC server shares the groups. */
@NullMarked
package io.sentinel.cloud.gateway;

import org.jspecify.annotations.NullMarked;
