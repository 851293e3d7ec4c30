package dev.latchkey.examples.inventory;

import dev.latchkey.spring.Locked;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Reads, decides and writes, which is right only because each item has one writer at a time. The
 * fence stops an instance that has lost its lock without knowing.
 */
@Service
class Inventory {
  private final Stocks stocks;

  Inventory(Stocks stocks) {
    this.stocks = stocks;
  }

  int unitsLeft(String sku) {
    return stocks.findById(sku).map(stock -> stock.units).orElse(0);
  }

  /** Returns false if the item is sold out. */
  @Locked(name = "sku", key = "#sku", fenced = true)
  @Transactional
  boolean sellOne(String sku) {
    Optional<Stock> available = stocks.findById(sku).filter(stock -> stock.units > 0);
    available.ifPresent(stock -> stock.units--);
    return available.isPresent();
  }

  @Locked(name = "sku", key = "#sku", fenced = true)
  @Transactional
  void restock(String sku, int units) {
    Stock stock = new Stock();
    stock.sku = sku;
    stock.units = units;
    stocks.save(stock);
  }
}
