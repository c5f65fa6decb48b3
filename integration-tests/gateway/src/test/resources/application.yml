server:
  address: 127.0.0.1
  shutdown: immediate
logging:
  level:
    root: warn
spring:
  main:
    banner-mode: off
  cloud:
    sentinel:
      http:
        origin-header: X-Caller
      priority:
        header: X-Priority
        sheddable: reports
    gateway.server.webflux.routes: &routes
      - id: orders
        uri: ${upstream}
        predicates:
          - Path=/orders/**
      - id: tenants
        uri: ${upstream}
        predicates:
          - Path=/tenants/{tenant}/**
      - id: reports
        uri: ${upstream}
        predicates:
          - Path=/reports/**
      - id: stock
        uri: ${upstream}
        predicates:
          - Path=/stock/**
        filters:
          - name: CircuitBreaker
            args:
              name: stock-backend
              fallbackUri: forward:/fallback
              statusCodes: 500, 404
      - id: unnamed
        uri: ${upstream}
        predicates:
          - Path=/unnamed/**
        filters:
          - name: CircuitBreaker
            args:
              statusCodes: 500
      - id: prices
        uri: ${upstream}
        predicates:
          - Path=/prices/**
        filters:
          - name: CircuitBreaker
            args:
              name: prices-backend
              fallbackUri: forward:/cached
      - id: cached
        uri: ${upstream}
        predicates:
          - Path=/cached
        filters:
          - FallbackHeaders
      - id: optional
        uri: ${upstream}
        predicates:
          - Path=/optional/**
        filters:
          - name: CircuitBreaker
            args:
              name: optional-backend
              resumeWithoutError: true
      - id: retrying
        uri: ${upstream}
        predicates:
          - Path=/retrying/**
        filters:
          - name: CircuitBreaker
            args:
              name: retrying-backend
              fallbackUri: forward:/fallback
              statusCodes: 503
          - Retry=2
      - id: local
        uri: forward:/fallback
        predicates:
          - Path=/local
      - id: removing
        uri: ${upstream}
        predicates:
          - Path=/removing/{name}
        filters:
          - RemoveRequestHeader=x-caller
          - RemoveRequestHeader=X-Priority
      - id: setting
        uri: ${upstream}
        predicates:
          - Path=/setting/{name}
        filters:
          - SetRequestHeader=X-Caller, edge-{name}
      - id: adding
        uri: ${upstream}
        predicates:
          - Path=/adding/{name}
        filters:
          - AddRequestHeader=X-Caller, edge-{name}
      - id: mapping
        uri: ${upstream}
        predicates:
          - Path=/mapping/{name}
        filters:
          - SetRequestHeader=X-From, edge-{name}
          - MapRequestHeader=X-From, X-Caller
    # The key before Spring Cloud 2025.0
    gateway.routes: *routes
