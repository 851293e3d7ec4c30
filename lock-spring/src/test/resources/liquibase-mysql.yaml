databaseChangeLog:
  - changeSet:
      id: latchkey-2
      author: shop
      changes:
        - sqlFile: {path: dev/latchkey/jdbc/mysql/V1__latchkey.sql, endDelimiter: //}
        - sqlFile: {path: dev/latchkey/jdbc/mysql/V2__latchkey.sql, endDelimiter: //}
      modifySql:
        - regExpReplace: {replace: '(?s).*DELIMITER.*', with: DO 0}
