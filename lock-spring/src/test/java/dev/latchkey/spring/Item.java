package dev.latchkey.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Item {
  @Id long id = 1;
  int units = 10;
}
