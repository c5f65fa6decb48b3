server:
  address: 127.0.0.1
  port: 0
spring:
  main:
    banner-mode: off
  cloud:
    compatibility-verifier.enabled: false
    loadbalancer.cache.enabled: false
    inetutils.timeout-seconds: 0
logging.level:
  root: error
  org.springframework.boot: off
