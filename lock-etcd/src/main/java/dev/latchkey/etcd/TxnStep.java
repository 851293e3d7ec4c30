package dev.latchkey.etcd;

import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** A transaction that can be sent by itself, or nested in another. */
record TxnStep(List<Cmp> conditions, List<Op> then, List<Op> otherwise) {
  static TxnStep always(List<Op> ops) {
    return new TxnStep(List.of(), ops, List.of());
  }

  static TxnStep onlyIf(Op op, Cmp... conditions) {
    return new TxnStep(List.of(conditions), List.of(op), List.of());
  }

  /** Merges steps. A lone one is not nested, which would cost the server more. */
  static TxnStep merge(List<TxnStep> steps) {
    return steps.size() == 1 ? steps.get(0) : always(steps.stream().map(TxnStep::nested).toList());
  }

  /** Splits the reply to merged steps into the reply to each. */
  static List<TxnResponse> split(TxnResponse reply, int steps) {
    return steps == 1 ? List.of(reply) : reply.getTxnResponses();
  }

  /** Returns a copy that ends with one more operation, whichever way it goes. */
  TxnStep endingWith(Op last) {
    return new TxnStep(conditions, append(then, last), append(otherwise, last));
  }

  private static List<Op> append(List<Op> ops, Op last) {
    return Stream.concat(ops.stream(), Stream.of(last)).toList();
  }

  private Op nested() {
    return Op.txn(
        conditions.toArray(Cmp[]::new), then.toArray(Op[]::new), otherwise.toArray(Op[]::new));
  }
}
