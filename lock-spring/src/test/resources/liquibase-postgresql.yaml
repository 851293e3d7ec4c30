databaseChangeLog:
  - changeSet:
      id: latchkey-2
      author: shop
      changes:
        - sqlFile:
            path: dev/latchkey/jdbc/postgresql/latchkey.sql
            splitStatements: false
