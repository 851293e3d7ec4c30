<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must not impose the versions of Latchkey's own build. -->
  <groupId>dev.latchkey</groupId>
  <artifactId>lock-bom</artifactId>
  <version>1.1.0</version>
  <packaging>pom</packaging>

  <name>Latchkey BOM</name>
  <description>Versions of the Latchkey modules, and the one Netty on which all their drivers work.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <developers>
    <developer>
      <name>The Latchkey authors</name>
    </developer>
  </developers>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-test-servers</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-zookeeper</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-etcd</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-consul</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-dynamodb</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-azure-blob</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-mongodb</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.latchkey</groupId>
        <artifactId>lock-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>4.2.18.Final</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
