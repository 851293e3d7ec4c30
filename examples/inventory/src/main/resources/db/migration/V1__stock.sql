CREATE TABLE stock (
  sku   varchar(64) PRIMARY KEY,
  units integer NOT NULL
);
