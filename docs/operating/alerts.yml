# Prometheus rules for the meters of lock-micrometer. runbook.md says what to do about each.
groups:
  - name: latchkey
    rules:
      # Leave out groups that hold or wait by design, such as those of leader elections.
      - alert: LockHeldTooLong
        expr: max by (job, group) (latchkey_oldest_hold_seconds) > 300
      - alert: LockDeadlock
        expr: sum by (job, group) (increase(latchkey_deadlocks_total[10m])) > 0
      - alert: LockMeanWaitHigh
        expr: |
          sum by (job, group) (rate(latchkey_wait_seconds_sum[5m]))
            / sum by (job, group) (rate(latchkey_wait_seconds_count[5m])) > 0.010
        for: 5m
      # The p99 is over 50 ms exactly when fewer than 99% of waits are within that bucket.
      - alert: LockP99WaitHigh
        expr: |
          sum by (job, group) (rate(latchkey_wait_seconds_bucket{le="0.05"}[5m]))
            / sum by (job, group) (rate(latchkey_wait_seconds_count[5m])) < 0.99
        for: 5m
      # "busy" is left out, since it is the normal outcome of a job that skips.
      - alert: LockErrorsHigh
        expr: |
          (sum by (job, group) (rate(latchkey_wait_seconds_count{outcome="unavailable"}[5m]))
            + sum by (job, group) (rate(latchkey_losses_total[5m])))
            / sum by (job, group) (rate(latchkey_wait_seconds_count[5m])) > 0.001
        for: 5m
      - alert: LockLost
        expr: sum by (job, group) (increase(latchkey_losses_total{reason=~"expired|removed"}[10m])) > 0
