-- What can be done to a grant.

-- How long a turn outlasts a release, so that a client that is straight back continues it.
local TURN_LINGER_MILLIS = 5

-- A writer may pass its main key alone, which a Cluster serves even while the slot is moving.
function operations.renew(lock, id, token)
  if lock.queue then
    load(lock)
  else
    lock.holder = readHolder(lock)
    if lock.holder and lock.holder.readers then
      return {'needs-queue'}
    end
  end
  local grant = grantOf(lock, id, token)
  if grant then
    extend(lock, grant)
  end
  return {grant and 'ok' or 'gone'}
end

-- Never by deleting the key: while its slot moves, a Cluster node refuses to create it again. The
-- script would end there, and leave the lock free under its holder.
local function overwrite(lock, value)
  if call('TYPE', lock.key).ok == 'string' then
    call('SET', lock.key, value, 'PX', leaseText)
  else
    local old = call('HKEYS', lock.key)[1]
    if call('HSET', lock.key, value, '1') == 1 then
      call('HDEL', lock.key, old)
    end
  end
end

local function rewrite(lock, grant)
  if lock.holder.readers then
    return hold(lock, grant, leaseEnd())
  end
  -- A full server refuses the other commands as a script's first write.
  call('PEXPIRE', lock.key, leaseText)
  if grant.mode == 'X' then
    overwrite(lock, encode(grant))
    lock.holder = grant
  else
    record(lock, grant, 0, leaseEnd())
    overwrite(lock, READERS)
    lock.holder = {readers = true}
  end
end

function operations.amend(lock, id, token, mode, description)
  load(lock)
  local grant = grantOf(lock, id, token)
  if not grant then
    return {'gone'}
  end
  grant.mode = mode == 'S' and 'S' or grant.mode
  grant.description = description
  rewrite(lock, grant)
  advance(lock)
  return {'ok'}
end

function operations.raiseAbove(lock, id, token, floor)
  load(lock)
  if not grantOf(lock, id, token) then
    return {'gone'}
  end
  raise(lock.tokens, lock.stripe, tonumber(floor))
  return {'ok'}
end

-- Redlock: replaces this node's token with the one that the majority agreed on.
function operations.confirm(lock, id, token, agreedToken, span)
  load(lock)
  local grant = grantOf(lock, id, token) or grantOf(lock, id, agreedToken)
  if not grant then
    return {'gone'}
  end
  grant.token, grant.span = tonumber(agreedToken), tonumber(span)
  raise(lock.tokens, lock.stripe, grant.token + grant.span - 1)
  rewrite(lock, grant)
  return {'ok'}
end

-- Redlock: gives back a grant that is not part of a majority, and waits at `place` unless it is 0.
function operations.yield(lock, id, token, place)
  load(lock)
  local grant = grantOf(lock, id, token)
  if grant then
    drop(lock, grant)
    if place ~= '0' then
      grant.token, grant.span = 0, 0
      record(lock, grant, tonumber(place), leaseEnd())
    end
    advance(lock)
  end
  return {'ok'}
end

local function letNextGo(lock, linger)
  if lock.crowded then
    advance(lock)
  end
  if lock.holder or lock.gapEnd or (lock.crowded and firstWaiter(lock)) then
    return
  end
  wakeRedisson(lock)
  if linger then
    writeTurn(lock, readTurn(lock))
    call('PEXPIRE', lock.requests, TURN_LINGER_MILLIS)
  else
    call('DEL', lock.requests)
  end
end

-- `token` is 0 if the client knows of no grant. `linger` is 'true' after a hold that was long
-- beside the moment between a release and the next acquire.
function operations.release(lock, id, token, linger)
  load(lock)
  local grant = grantOf(lock, id)
  local found = grant and (token == '0' or grant.token == tonumber(token))
  local wasFirst = not grant and firstWaiter(lock) == id
  if grant then
    drop(lock, grant)
  else
    found = forget(lock, id) and token == '0'
  end
  letNextGo(lock, linger == 'true')
  local successor = wasFirst and firstWaiter(lock)
  if successor then
    wake(successor)
  end
  return {found and 'ok' or 'gone'}
end

function operations.revoke(lock, id)
  load(lock)
  local isForeign = lock.holder and lock.holder.foreign and foreignId(lock.holder) == id
  local grant = isForeign and lock.holder or grantOf(lock, id)
  if not grant then
    return {'gone'}
  end
  drop(lock, grant)
  if not isForeign then
    wake(id)
  end
  letNextGo(lock, false)
  return {'ok'}
end
