server:
  address: 127.0.0.1
  shutdown: immediate
spring:
  main:
    banner-mode: "off"
logging:
  level:
    root: warn
