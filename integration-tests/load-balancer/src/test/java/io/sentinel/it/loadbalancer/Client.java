package io.sentinel.it.loadbalancer;

/** The kinds of client that autopilot directs. */
enum Client {
    FEIGN,
    REST_CLIENT,
    REST_TEMPLATE,
    WEB_CLIENT,
    GATEWAY
}
