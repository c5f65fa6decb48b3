server.address: 127.0.0.1
spring:
  application.name: edge
  cloud:
    gateway.server.webflux.routes:
      - id: open
        uri: no://op
        predicates: [Path=/open]
        filters: [SetStatus=204]
      - id: closed
        uri: no://op
        predicates: [Path=/closed]
        filters: [SetStatus=204]
    sentinel:
      eager: true
      datasource.routes.file:
        file: classpath:routes.json
        rule-type: gw-flow
