-- Latchkey's schema for PostgreSQL, version 2. Apply it after version 1, as the owner of its
-- routines. It may be applied twice, and while clients of either version are running.
--
-- It replaces one function and changes no table. Unlike version 1's, this function
--   * sets an expiry to one lease from now even if the stored one is later, as it is after the
--     clock has gone back;
--   * makes its commit wait for a synchronous standby, and warn if it stops waiting, whatever the
--     session's settings;
--   * tells a holder whose client may retain its grant that another request wants the lock.

-- Applies a batch of commands, sorted by bucket so that batches cannot deadlock. Each answer is a
-- token or 1 for yes, 0 for no, -1 for busy or -2 for queued.
-- A plan made while a table is empty would go on scanning it once it is full, hence the settings.
CREATE OR REPLACE FUNCTION latchkey_apply(
  space text, client text, lease bigint, kinds text[], buckets integer[], names bytea[], ids text[],
  shareds boolean[], numbers bigint[], descriptions text[], OUT answers text, OUT woken text)
LANGUAGE plpgsql
SET lock_timeout = '1s'
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
DECLARE
  durable boolean := false;
  locked integer;
  counter bigint;
  fronted bytea;
  fronted_at bigint;
  front bigint;
  token_floor bigint;
  clock bigint;
  kind text;
  answer bigint;
  crowded boolean;
  blocked boolean;
  next_token bigint;
  own latchkey_request;
  queue record;
  settled bigint[];
BEGIN
  answers := '';
  woken := '';
  IF cardinality(kinds) > 3 AND (kinds <@ '{try,join}' OR kinds <@ '{release}') THEN
    settled := latchkey_apply_in_bulk(space, lease, kinds, buckets, names, ids, shareds, numbers, descriptions);
    durable := settled IS NOT NULL AND kinds[1] <> 'release';
  END IF;
  FOR i IN 1 .. cardinality(kinds) LOOP
    IF settled[i] IS NOT NULL THEN
      answers := answers || settled[i]::text || ' ';
      CONTINUE;
    END IF;
    WHILE locked IS DISTINCT FROM buckets[i] LOOP
      SELECT bucket, last_token, front_name, front_place INTO locked, counter, fronted, fronted_at
        FROM latchkey_bucket WHERE namespace = space AND bucket = buckets[i] FOR UPDATE;
      IF NOT FOUND THEN
        INSERT INTO latchkey_bucket VALUES (space, buckets[i], 0) ON CONFLICT DO NOTHING;
      END IF;
    END LOOP;
    -- Only now, or a renewal that had waited for the bucket could revive an expired lease.
    clock := date_part('epoch', clock_timestamp()) * 1000000;
    front := CASE WHEN fronted = names[i] THEN fronted_at ELSE 0 END;
    kind := kinds[i];
    answer := 0;

    IF kind IN ('try', 'join', 'check') THEN
      own := NULL;
      blocked := false;
      crowded := true;
      IF kind <> 'check' AND front = 0 THEN
        PERFORM FROM latchkey_request WHERE namespace = space AND name = names[i] LIMIT 1;
        crowded := FOUND;
      END IF;
      IF crowded THEN
        SELECT * INTO own FROM latchkey_request WHERE id = ids[i];
      END IF;

      IF own.expires_at <= clock OR (kind = 'check' AND own.id IS NULL)
          OR (numbers[i] <> 0 AND numbers[i] <> own.token) THEN
        answer := 0;
      ELSIF own.token > 0 THEN
        UPDATE latchkey_request SET expires_at = clock + lease WHERE id = own.id;
        answer := own.token;
        durable := true;
      ELSE
        IF crowded THEN
          queue := latchkey_advance(space, locked, names[i], front, clock, client, false, NULL);
          woken := woken || queue.woken;
          blocked := least(queue.first_writer, CASE WHEN NOT shareds[i] THEN queue.first_reader END)
            < coalesce(own.place, 9223372036854775807);
        END IF;
        IF blocked AND own.id IS NULL THEN
          PERFORM pg_notify('latchkey_' || split_part(id, '-', 1), id) FROM latchkey_request
            WHERE namespace = space AND name = names[i] AND shared = false AND place = queue.first_writer
              AND token > 0 AND strpos(description, '&retain=') > 0;
        END IF;
        IF blocked AND kind = 'try' THEN
          answer := -1;
        ELSIF blocked AND own.id IS NOT NULL THEN
          IF own.expires_at NOT BETWEEN clock + lease * 5 / 6 AND clock + lease THEN -- Most polls need not write.
            UPDATE latchkey_request SET expires_at = clock + lease WHERE id = own.id;
          END IF;
          answer := -2;
        ELSE
          IF token_floor IS NULL THEN
            SELECT last_token INTO token_floor FROM latchkey_bucket WHERE namespace = space AND bucket = -1;
          END IF;
          next_token := greatest(counter + 1, token_floor + 1, clock);
          counter := next_token + CASE WHEN blocked OR shareds[i] THEN 0 ELSE 63 END;
          UPDATE latchkey_bucket SET last_token = counter WHERE namespace = space AND bucket = locked;
          answer := CASE WHEN blocked THEN -2 ELSE next_token END;
          durable := durable OR NOT blocked;
          IF own.id IS NULL THEN
            INSERT INTO latchkey_request VALUES (ids[i], space, names[i], shareds[i], next_token,
              greatest(answer, 0), clock + lease, descriptions[i]);
          ELSE
            UPDATE latchkey_request SET token = next_token, expires_at = clock + lease WHERE id = own.id;
          END IF;
        END IF;
      END IF;

    ELSIF kind IN ('release', 'revoke', 'prune') THEN
      DELETE FROM latchkey_request WHERE id = ids[i] AND (kind = 'release'
          OR kind = 'revoke' AND namespace = space AND name = names[i] AND token > 0 AND expires_at > clock
          OR kind = 'prune' AND expires_at <= clock)
        RETURNING * INTO own;
      IF FOUND THEN
        answer := (own.expires_at > clock AND numbers[i] IN (0, own.token))::integer;
        durable := durable OR kind = 'revoke';
        IF front = 0 THEN
          PERFORM FROM latchkey_request WHERE namespace = space AND name = names[i] LIMIT 1;
        END IF;
        IF front > 0 OR FOUND THEN
          queue := latchkey_advance(space, locked, names[i], front, clock, client,
            true, CASE WHEN NOT own.shared THEN own.place END);
          woken := woken || queue.woken;
        END IF;
      END IF;

    ELSIF kind = 'amend' THEN
      UPDATE latchkey_request SET shared = shared OR shareds[i], description = descriptions[i]
        WHERE id = ids[i] AND token = numbers[i] RETURNING * INTO own;
      IF FOUND AND shareds[i] THEN
        queue := latchkey_advance(space, locked, names[i], front, clock, client, true, own.place);
        woken := woken || queue.woken;
      END IF;

    ELSIF kind = 'raise' THEN
      counter := greatest(counter, numbers[i]);
      UPDATE latchkey_bucket SET last_token = counter WHERE namespace = space AND bucket = locked;
      answer := 1;
      durable := true;

    ELSIF kind = 'claim' THEN
      INSERT INTO latchkey_claim AS claim VALUES (space, names[i], ids[i], clock + numbers[i])
        ON CONFLICT (namespace, name) DO UPDATE
        SET id = excluded.id, expires_at = excluded.expires_at WHERE claim.expires_at <= clock;
      PERFORM FROM latchkey_claim WHERE namespace = space AND name = names[i] AND id = ids[i];
      answer := FOUND::integer;
      durable := durable OR FOUND;

    ELSIF kind = 'unclaim' THEN
      -- The sum keeps the planner off the expiry index.
      DELETE FROM latchkey_claim WHERE namespace = space AND name = names[i] AND expires_at + 0 <= clock;

    ELSE
      RAISE 'Unknown Latchkey command %', kind;
    END IF;
    answers := answers || answer::text || ' ';
  END LOOP;

  -- A release lost in a crash costs a lease at worst, and the next grant flushes it anyway.
  IF NOT durable THEN
    kind := set_config('synchronous_commit', 'off', true);
  ELSIF current_setting('synchronous_commit') IN ('off', 'local') THEN
    kind := set_config('synchronous_commit', 'on', true);
  END IF;
  -- A commit that gives up waiting for its standby succeeds, and only a warning says so.
  IF current_setting('client_min_messages') = 'error' THEN
    kind := set_config('client_min_messages', 'warning', true);
  END IF;
END $$;

INSERT INTO latchkey_schema VALUES (2) ON CONFLICT DO NOTHING;
