databaseChangeLog:
  - changeSet:
      id: latchkey-2
      author: shop
      changes:
        - sqlFile:
            path: dev/latchkey/jdbc/mysql/latchkey.sql
            endDelimiter: //
