<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.latchkey</groupId>
    <artifactId>latchkey-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>lock-jdbc</artifactId>
  <name>Latchkey for SQL</name>
  <description>Locks on PostgreSQL, MySQL, MariaDB and other SQL databases.</description>

  <dependencies>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>lock-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <!-- The driver's classes carry these annotations, and javac warns if it cannot read them. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
      <version>7.1.0</version>
      <scope>test</scope>
    </dependency>
    <!-- The MySQL and MariaDB drivers have copyleft licences, so the application adds its own. -->
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.4.240</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hsqldb</groupId>
      <artifactId>hsqldb</artifactId>
      <version>2.7.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.derby</groupId>
      <artifactId>derby</artifactId>
      <version>10.16.1.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>lock-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>lock-test-servers</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Joins the versions' files, which migration tools need unchanged, into one that can be applied in any state. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="from" value="${project.basedir}/src/main/resources/dev/latchkey/jdbc"/>
                <property name="to" value="${project.build.outputDirectory}/dev/latchkey/jdbc"/>
                <property name="title" value="-- All of Latchkey's schema. It adds what is missing, keeps all rows, and may be applied again."/>
                <concat destfile="${to}/postgresql/latchkey.sql" encoding="UTF-8" outputencoding="UTF-8">
                  <header>${title}${line.separator}${line.separator}</header>
                  <filelist dir="${from}/postgresql" files="V1__latchkey.sql V2__latchkey.sql"/>
                  <filterchain>
                    <replaceregex pattern="^CREATE (TABLE|INDEX) " replace="CREATE \1 IF NOT EXISTS "/>
                    <replaceregex pattern="^CREATE (FUNCTION|PROCEDURE) " replace="CREATE OR REPLACE \1 "/>
                    <replaceregex pattern="^(INSERT .*\));" replace="\1 ON CONFLICT DO NOTHING;"/>
                  </filterchain>
                </concat>
                <concat destfile="${to}/mysql/latchkey.sql" encoding="UTF-8" outputencoding="UTF-8">
                  <header>${title}${line.separator}DELIMITER //${line.separator}SET SESSION sql_mode = 'STRICT_TRANS_TABLES,NO_ENGINE_SUBSTITUTION' //${line.separator}${line.separator}</header>
                  <filelist dir="${from}/mysql" files="V1__latchkey.sql V2__latchkey.sql"/>
                </concat>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
