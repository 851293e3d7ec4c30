-- A claim's value is the claimant (its id, and then its description if it has one) and the number
-- of its attempt. Redlock gives back a minority of claims by that number, so that a late give-back
-- cannot undo a later attempt.

function operations.claim(claim, id, attempt, keepMillis)
  if not mayGrant() or (inRedlock and not hasClaims(claim)) then
    return {'held-back'}
  end
  local owner, lastAttempt = string.match(call('GET', claim.key) or '', '^(.*) (%d+)$')
  if owner and owner ~= id then
    return {'taken', owner}
  end
  local newest = math.max(tonumber(attempt), tonumber(lastAttempt) or 0)
  call('SET', claim.key, id .. ' ' .. digits(newest), 'PX', keepMillis)
  return {'ok'}
end

function operations.unclaim(claim, id, attempt)
  if call('GET', claim.key) == id .. ' ' .. attempt then
    call('DEL', claim.key)
  end
  return {'ok'}
end

-- A Redlock node that has lost its claims cannot say that a name is free.
function operations.inspectClaim(claim)
  local value = call('GET', claim.key)
  if value then
    local id, description = string.match(value, '^(%S*) (%S*) %d+$')
    return {'ok', id or string.match(value, '^%S*'), description or '', call('PTTL', claim.key)}
  end
  return {inRedlock and not hasClaims(claim) and 'unknown' or 'gone'}
end

function operations.clearClaim(claim, id)
  if string.match(call('GET', claim.key) or '', '^%S+') ~= id then
    return {'gone'}
  end
  call('DEL', claim.key)
  return {'ok'}
end

-- The rest is for ClaimRecovery.java, which copies claims to a Redlock node that has lost its own.

-- Gives {'ok', next cursor, {{key, value, milliseconds left}, ...}}. A cursor means nothing to a
-- node that has restarted or been flushed since the scan began.
function operations.scanClaims(node, run, since, pattern, cursor)
  local member = call('HMGET', node.member, 'run', 'since')
  if member[1] ~= run or member[2] ~= since then
    return {'gone'}
  end
  local page, claims = call('SCAN', cursor, 'MATCH', pattern, 'COUNT', '500'), {}
  for _, key in ipairs(page[2]) do
    local millis = call('PTTL', key)
    if millis >= 0 then
      claims[#claims + 1] = {key, call('GET', key), millis + 1}
    end
  end
  return {'ok', page[1], claims}
end

-- Where nodes disagree, the copy belongs to nobody. If it had the loser's value, the loser could
-- count it as a vote or give it back, and the winner's claim would be short of this node. It keeps the
-- note of the one that lasts longer, which a scheduled job needs in order to go on.
function operations.copyClaim(claim, value, millis)
  local present, left = call('GET', claim.key), call('PTTL', claim.key)
  if present and present ~= value then
    local longer = left > tonumber(millis) and present or value
    value = 'disputed' .. (string.match(longer, '^[^ .]*(%.%S*)') or '') .. ' 0'
  end
  call('SET', claim.key, value, 'PX', digits(math.max(tonumber(millis), left)))
  return {'ok'}
end

function operations.markRestored(node, since)
  if call('HGET', node.member, 'since') ~= since then
    return {'gone'}
  end
  setFields(node.leases, 'restored', since)
  return {'ok'}
end
