package dev.latchkey.examples.inventory;

import org.springframework.data.repository.CrudRepository;

interface Stocks extends CrudRepository<Stock, String> {}
