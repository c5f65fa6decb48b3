server:
  address: 127.0.0.1
  port: 0
  shutdown: immediate
management:
  endpoints.web.exposure.include: sentinel, health, prometheus
  endpoint.health.show-details: always
spring:
  application.name: shop
  main.banner-mode: "off"
  cloud:
    compatibility-verifier.enabled: false
    gateway.server.webflux.enabled: false
    # Its name before Spring Cloud 2025.0.
    gateway.enabled: false
