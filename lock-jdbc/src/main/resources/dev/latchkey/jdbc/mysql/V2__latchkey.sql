-- Latchkey's schema for MySQL and MariaDB, version 2. Apply it after version 1. It may be applied
-- twice, and while clients of either version are running.
--
-- It adds two procedures and changes no table. They have new names, since MySQL cannot replace a
-- procedure without a moment in which it is missing. Unlike version 1's, they
--   * wait only a second for a locked table, as during a backup;
--   * set an expiry to one lease from now even if the stored one is later, as it is after the
--     clock has gone back;
--   * write when a claim is repeated;
--   * take fewer statements for a name that nobody else wants.
DELIMITER //

-- Applies one command, whose bucket is locked. The answer is a token or 1 for yes, 0 for no, -1 for
-- busy or -2 for queued.
CREATE PROCEDURE IF NOT EXISTS latchkey_apply_v2(
  space VARBINARY(64), lease BIGINT, token_floor BIGINT, kind VARBINARY(8),
  lock_name VARBINARY(544), request VARBINARY(64), wants_shared BOOLEAN, number BIGINT,
  new_description VARBINARY(2000), INOUT counter BIGINT, OUT answer BIGINT)
SQL SECURITY INVOKER
BEGIN
  DECLARE nobody BIGINT DEFAULT 9223372036854775807;
  -- Read with the bucket locked, or a renewal that had waited could revive an expired lease.
  DECLARE clock BIGINT DEFAULT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6));
  DECLARE own_place, own_token, own_expiry, ahead, next_token BIGINT;
  DECLARE blocked BOOLEAN;
  DECLARE CONTINUE HANDLER FOR NOT FOUND BEGIN END;

  SET answer = 0;
  IF kind IN ('try', 'join', 'check', 'release', 'revoke', 'prune') THEN
    SELECT place, token, expires_at INTO own_place, own_token, own_expiry
      FROM latchkey_request FORCE INDEX (PRIMARY)
      WHERE id = request AND namespace = space AND name = lock_name;
  END IF;

  IF kind IN ('try', 'join', 'check') THEN
    IF own_expiry <= clock OR (kind = 'check' AND own_place IS NULL)
        OR (number <> 0 AND number <> own_token) THEN
      SET answer = 0;
    ELSEIF own_token > 0 THEN
      UPDATE latchkey_request SET expires_at = clock + lease WHERE id = request;
      SET answer = own_token;
    ELSE
      CALL latchkey_head(space, lock_name, FALSE, clock, ahead);
      SET blocked = ahead < COALESCE(own_place, nobody);
      IF NOT blocked AND NOT wants_shared THEN
        CALL latchkey_head(space, lock_name, TRUE, clock, ahead);
        SET blocked = ahead < COALESCE(own_place, nobody);
      END IF;
      IF blocked AND kind = 'try' THEN
        SET answer = -1;
      ELSEIF blocked AND own_place IS NOT NULL THEN
        IF own_expiry NOT BETWEEN clock + lease * 5 DIV 6 AND clock + lease THEN -- Most polls need not write.
          UPDATE latchkey_request SET expires_at = clock + lease WHERE id = request;
        END IF;
        SET answer = -2;
      ELSE
        SET next_token = GREATEST(counter + 1, token_floor + 1, clock);
        SET counter = next_token + IF(blocked OR wants_shared, 0, 63);
        SET answer = IF(blocked, -2, next_token);
        IF own_place IS NULL THEN
          INSERT INTO latchkey_request VALUES (request, space, lock_name, wants_shared, next_token,
            GREATEST(answer, 0), clock + lease, new_description);
        ELSE
          UPDATE latchkey_request SET token = next_token, expires_at = clock + lease
            WHERE id = request;
        END IF;
      END IF;
    END IF;

  ELSEIF kind IN ('release', 'revoke', 'prune') THEN
    IF (kind = 'release' AND own_place IS NOT NULL)
        OR (kind = 'revoke' AND own_token > 0 AND own_expiry > clock)
        OR (kind = 'prune' AND own_expiry <= clock) THEN
      DELETE FROM latchkey_request WHERE id = request;
      SET answer = own_expiry > clock AND number IN (0, own_token);
    END IF;

  ELSEIF kind = 'amend' THEN
    UPDATE latchkey_request SET shared = shared OR wants_shared, description = new_description
      WHERE id = request AND token = number;

  ELSEIF kind = 'raise' THEN
    SET counter = GREATEST(counter, number), answer = 1;

  ELSEIF kind = 'claim' THEN
    -- The winner's repeat adds a microsecond. A commit that changed nothing would wait for neither
    -- the disk nor a replica, which the first call may still be waiting for.
    INSERT INTO latchkey_claim VALUES (space, lock_name, request, clock + number)
      ON DUPLICATE KEY UPDATE
        id = IF(expires_at <= clock, request, id),
        expires_at = IF(expires_at <= clock, clock + number, expires_at + (id = request));
    SELECT id = request INTO answer FROM latchkey_claim
      WHERE namespace = space AND name = lock_name;

  ELSEIF kind = 'unclaim' THEN
    -- The sum keeps the planner off the expiry index.
    DELETE FROM latchkey_claim
      WHERE namespace = space AND name = lock_name AND expires_at + 0 <= clock;

  ELSE
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Unknown Latchkey command';
  END IF;
END //

-- Runs a batch of commands as a transaction of its own. The server commits without hearing from
-- the client again, so a frozen client never holds a bucket.
-- Commands are sorted by bucket, so that batches cannot deadlock. Each has a header of 106 ASCII
-- bytes, then its name and its description:
--   kind (8), bucket (5), id (64), shared (1), number (20), name bytes (4), description bytes (4)
CREATE PROCEDURE IF NOT EXISTS latchkey_run_v2(space VARBINARY(64), lease BIGINT, commands MEDIUMBLOB)
SQL SECURITY INVOKER
BEGIN
  DECLARE callers_timeout BIGINT DEFAULT @@SESSION.innodb_lock_wait_timeout;
  DECLARE callers_table_timeout BIGINT DEFAULT @@SESSION.lock_wait_timeout;
  DECLARE token_floor BIGINT DEFAULT 0;
  DECLARE start_at INT DEFAULT 1;
  DECLARE answers VARBINARY(16000) DEFAULT '';
  DECLARE header VARCHAR(106) CHARACTER SET ascii;
  DECLARE kind VARBINARY(8);
  DECLARE request VARBINARY(64);
  DECLARE lock_name VARBINARY(544);
  DECLARE new_description VARBINARY(2000);
  DECLARE wants_shared BOOLEAN;
  DECLARE wanted, locked, name_bytes, description_bytes INT;
  DECLARE number, counter, stored_counter, clock, rival, answer BIGINT;
  DECLARE CONTINUE HANDLER FOR NOT FOUND BEGIN END;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN
    ROLLBACK AND NO CHAIN NO RELEASE;
    SET SESSION innodb_lock_wait_timeout = callers_timeout, lock_wait_timeout = callers_table_timeout;
    RESIGNAL;
  END;

  SET SESSION innodb_lock_wait_timeout = 1, lock_wait_timeout = 1;
  -- A stricter level would read the queue as it was before the wait for the bucket, and lock gaps.
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  START TRANSACTION;
  SELECT last_token INTO token_floor FROM latchkey_bucket WHERE namespace = space AND bucket = -1;
  WHILE start_at <= LENGTH(commands) DO
    -- Only SET and conditions may name `commands`. MariaDB copies all of it into any other statement.
    SET header = SUBSTRING(commands, start_at, 106);
    SET kind = RTRIM(SUBSTRING(header, 1, 8)),
      wanted = SUBSTRING(header, 9, 5),
      request = RTRIM(SUBSTRING(header, 14, 64)),
      wants_shared = SUBSTRING(header, 78, 1),
      number = SUBSTRING(header, 79, 20),
      name_bytes = SUBSTRING(header, 99, 4),
      description_bytes = SUBSTRING(header, 103, 4);
    SET lock_name = SUBSTRING(commands, start_at + 106, name_bytes),
      new_description = SUBSTRING(commands, start_at + 106 + name_bytes, description_bytes);
    WHILE NOT (locked <=> wanted) DO
      SELECT bucket, last_token INTO locked, counter FROM latchkey_bucket
        WHERE namespace = space AND bucket = wanted FOR UPDATE;
      IF NOT (locked <=> wanted) THEN
        INSERT INTO latchkey_bucket VALUES (space, wanted, 0)
          ON DUPLICATE KEY UPDATE last_token = last_token;
      END IF;
    END WHILE;
    SET stored_counter = counter, answer = NULL, rival = NULL,
      clock = TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6));

    -- Two shortcuts, for a free name and for a live grant's release. Each does what the call below
    -- would, or changes nothing and leaves no answer.
    IF kind IN ('try', 'join') THEN
      SELECT place INTO rival FROM latchkey_request FORCE INDEX (latchkey_request_queue)
        WHERE namespace = space AND name = lock_name LIMIT 1;
      IF rival IS NULL THEN
        SET answer = GREATEST(counter + 1, token_floor + 1, clock);
        SET counter = answer + IF(wants_shared, 0, 63);
        INSERT INTO latchkey_request VALUES (request, space, lock_name, wants_shared, answer, answer,
          clock + lease, new_description);
      END IF;
    ELSEIF kind = 'release' AND number > 0 THEN
      DELETE FROM latchkey_request WHERE id = request AND token = number AND expires_at > clock;
      SET answer = NULLIF(ROW_COUNT(), 0);
    END IF;
    IF answer IS NULL THEN
      CALL latchkey_apply_v2(space, lease, token_floor, kind, lock_name, request, wants_shared, number,
        new_description, counter, answer);
    END IF;

    IF counter <> stored_counter THEN
      UPDATE latchkey_bucket SET last_token = counter WHERE namespace = space AND bucket = locked;
    END IF;
    SET answers = CONCAT(answers, answer, ' '),
      start_at = start_at + 106 + name_bytes + description_bytes;
  END WHILE;
  COMMIT AND NO CHAIN NO RELEASE;
  SET SESSION innodb_lock_wait_timeout = callers_timeout, lock_wait_timeout = callers_table_timeout;
  SELECT answers;
END //

INSERT IGNORE INTO latchkey_schema VALUES (2) //

DELIMITER ;
