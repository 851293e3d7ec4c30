package dev.latchkey.tck.compare;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.latchkey.Guarantee;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a report for programs. Later versions may add members, but keep these. */
final class JsonReport {
  private JsonReport() {}

  static String render(Content content) {
    JsonObject json = new JsonObject();
    json.addProperty("version", 1);
    json.addProperty("made", content.made().truncatedTo(ChronoUnit.SECONDS).toString());
    json.addProperty("machine", content.machine());
    json.addProperty("passed", content.passed());
    json.addProperty("onlyRules", content.selection());
    json.add("differences", differences(new Differences(content.stores())));
    json.add(
        "faultsNotRun", array(UntestedFault.on(content.stores()).stream().map(JsonReport::fault)));
    json.add("stores", array(content.stores().stream().map(JsonReport::store)));
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(json) + "\n";
  }

  private static JsonObject differences(Differences found) {
    JsonObject json = new JsonObject();
    json.add("guarantees", array(found.guarantees().stream().map(each -> split(each, found))));
    json.add("measurements", array(found.spreads().stream().map(JsonReport::spread)));
    return json;
  }

  private static JsonObject split(Guarantee guarantee, Differences found) {
    JsonObject json = new JsonObject();
    json.addProperty("id", guarantee.name());
    json.add("with", labels(found.with(guarantee)));
    json.add("without", labels(found.without(guarantee)));
    return json;
  }

  private static JsonObject spread(Spread spread) {
    JsonObject json = new JsonObject();
    json.addProperty("id", spread.metric().key);
    json.addProperty("best", spread.best().label());
    json.addProperty("worst", spread.worst().label());
    json.addProperty("ratio", spread.ratio());
    return json;
  }

  private static JsonObject fault(UntestedFault fault) {
    JsonObject json = new JsonObject();
    json.addProperty("id", fault.id());
    json.addProperty("fault", fault.fault());
    json.addProperty("decides", fault.decides());
    json.add("stores", labels(fault.stores()));
    json.addProperty("reason", fault.reason());
    return json;
  }

  private static JsonObject missing(Guarantee guarantee, Remedy remedy) {
    JsonObject json = new JsonObject();
    json.addProperty("id", guarantee.name());
    json.addProperty("hasSetting", remedy.isSetting());
    json.addProperty("advice", remedy.text());
    json.add("settings", texts(remedy.settings().stream()));
    return json;
  }

  private static JsonObject store(StoreReport store) {
    JsonObject json = new JsonObject();
    json.addProperty("label", store.label());
    json.addProperty("address", store.address());
    store
        .server()
        .version()
        .ifPresentOrElse(
            version -> json.addProperty("serverVersion", version),
            () -> json.addProperty("whyNoServerVersion", store.server().whyNoVersion()));
    json.addProperty("leaseMillis", store.lease().toMillis());
    json.add("guarantees", texts(store.guarantees().stream().sorted().map(Guarantee::name)));
    json.add(
        "missingGuarantees",
        array(
            Stream.of(Guarantee.values())
                .filter(each -> !store.declares(each))
                .map(each -> missing(each, store.remedy(each)))));
    JsonObject figures = new JsonObject();
    new TreeMap<>(store.figures())
        .forEach((metric, figure) -> figures.add(metric.key, figure(metric, figure)));
    json.add("measurements", figures);
    json.add("problems", texts(store.problems().stream()));
    json.add("rules", array(store.findings().stream().map(JsonReport::finding)));
    json.addProperty("cleanUp", store.cleanUp());
    return json;
  }

  private static JsonObject figure(Metric metric, Figure figure) {
    JsonObject json = new JsonObject();
    json.addProperty("value", figure.value());
    figure.p99().ifPresent(p99 -> json.addProperty("p99", p99));
    json.addProperty("unit", metric.unit.symbol);
    json.addProperty("samples", figure.samples());
    return json;
  }

  private static JsonObject finding(Finding finding) {
    JsonObject json = new JsonObject();
    json.addProperty("id", finding.rule().number());
    json.addProperty("title", finding.rule().title());
    json.addProperty("status", Finding.key(finding.status()));
    json.add("checks", array(finding.checks().stream().map(JsonReport::check)));
    return json;
  }

  private static JsonObject check(Finding.Check check) {
    JsonObject json = new JsonObject();
    json.addProperty("id", check.id());
    json.addProperty("title", check.title());
    json.addProperty("status", Finding.key(Finding.word(check.verdict())));
    if (!check.reason().isEmpty()) {
      json.addProperty("reason", check.reason());
    }
    return json;
  }

  private static JsonArray labels(List<StoreReport> stores) {
    return texts(stores.stream().map(StoreReport::label));
  }

  private static JsonArray texts(Stream<String> texts) {
    return array(texts.map(JsonPrimitive::new));
  }

  private static JsonArray array(Stream<? extends JsonElement> elements) {
    JsonArray array = new JsonArray();
    elements.forEach(array::add);
    return array;
  }
}
