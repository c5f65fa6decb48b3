spring:
  application:
    name: public-api
  cloud:
    sentinel:
      rules:
        quota:
          # Checked before Spring Security, so it also counts wrong passwords.
          - name: addresses
            paths: [/api/**]
            per: client-ip
            limits: [300/min]
            headers: false
          # One count for each user over the whole API.
          - name: requests
            paths: [/api/**]
            per: principal
            limits: [10/min, 1000/day]
            plan-from: bean:plans
            plans:
              pro: [100/min, 100000/day]
              staff: unlimited
          # Spring AI charges each chat's tokens to this one.
          - name: tokens
            paths: [/api/chat/**]
            per: principal
            limits: [100/day]
            plan-from: bean:plans
            plans:
              pro: [50000/day]
              staff: unlimited
            cost: charged
          # The controller charges the rows of each export.
          - name: rows
            paths: [/api/export]
            per: principal
            limits: [1000/hour]
            cost: charged

# The users have well-known passwords.
server.address: 127.0.0.1
management.endpoints.web.exposure.include: quotas
