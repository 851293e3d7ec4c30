package dev.latchkey.examples.inventory;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** The units of one item that are left. */
@Entity
class Stock {
  @Id String sku = "";
  int units;
}
