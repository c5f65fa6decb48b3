management.endpoints.web.exposure.include: quotas, sentinel, prometheus
spring.cloud.sentinel.rules.quota:
  - name: api
    paths: [/api/**]
    per: header:X-Api-Key
    limits: [10/s, 2/day]
    plan-from: claim:plan
    plans:
      pro: [100/s, 100000/day]
      staff: unlimited
  - name: logins
    paths: [/login]
    methods: [POST]
    per: client-ip
    limits: [5/min]
  - name: tokens
    paths: [/chat]
    per: header:X-Api-Key
    limits: [50000/day]
    cost: response-header:X-Tokens
