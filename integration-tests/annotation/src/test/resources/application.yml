spring:
  main:
    banner-mode: "off"
logging:
  level:
    root: warn
