server:
  address: 127.0.0.1
  shutdown: immediate
  forward-headers-strategy: framework
logging.level.root: warn
spring:
  main.banner-mode: off
  cloud.sentinel.http:
    origin-header: X-Caller
    trusted-proxies: [198.51.100.0/24]
