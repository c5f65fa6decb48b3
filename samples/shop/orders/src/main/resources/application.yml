server:
  address: 127.0.0.1
  port: ${ports.orders}

inventory.url: dubbo://inventory.test:${ports.inventory}

# Beside Dubbo's Netty, the Redis client would warn at every attempt to connect.
logging.level.io.lettuce.core.resource.Transports: error

dubbo:
  application:
    name: orders
    qos-enable: false
    enable-file-cache: false
  registry.address: N/A
  consumer.timeout: 10000

spring:
  application.name: orders
  # A fixed list stands in for a registry. Without a second catalogue, both entries name the first.
  cloud.discovery.client.simple.instances.catalogue:
    - uri: http://127.0.0.1:${ports.catalogue}
    - uri: http://127.0.0.1:${ports.catalogue2:${ports.catalogue}}
  cloud.loadbalancer.cache.enabled: false
  # Set a bad replica aside, and retry a failed read on another. `autopilot.enabled` would turn on every part.
  cloud.sentinel.autopilot:
    instances.enabled: true
    retries.enabled: true
  cloud.sentinel.rules:
    degrade:
      # A Feign method is a resource. This breaker opens for 3 seconds at the third failure in an hour.
      - resource: GET:http://catalogue/prices/{item}
        grade: error-count
        count: 2
        min-request-amount: 1
        stat-interval-ms: 3600000
        time-window: 3
