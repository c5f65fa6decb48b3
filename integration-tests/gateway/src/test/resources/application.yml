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
      - id: local
        uri: forward:/fallback
        predicates:
          - Path=/local
    # The key before Spring Cloud 2025.0
    gateway.routes: *routes
