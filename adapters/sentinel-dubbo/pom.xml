<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sentinel</groupId>
    <artifactId>sentinel-adapters</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>sentinel-dubbo</artifactId>
  <name>Sentinel for Dubbo</name>
  <description>Provider and consumer filters for Dubbo 3.2 and 3.3.</description>

  <properties>
    <module.name>io.sentinel.dubbo</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.dubbo</groupId>
      <artifactId>dubbo</artifactId>
      <version>${dubbo.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
