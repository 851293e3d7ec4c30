-- Joining the queue.

-- `place` is the request's agreed place in Redlock, or 0. The reply says whether someone with an
-- earlier place waits, and so whether a grant that is not part of a majority must be given back.
local function granted(lock, grant, place)
  local contested = 0
  if place > 0 then
    local _, firstPlace = firstWaiter(lock)
    contested = firstPlace and firstPlace <= place and 1 or 0
  end
  return {'granted', grant.token, grant.span, now(), contested}
end

local function grantAtOnce(lock, request, proposal)
  request.token, request.span = takeTokens(lock.tokens, lock.stripe, tonumber(proposal))
  hold(lock, request, leaseEnd())
  return request
end

-- Only the first waiter is told when to look again: it watches for changes that nobody announces.
local function queued(lock, id)
  local checkMillis, foreign = 0, ''
  if firstWaiter(lock) == id then
    checkMillis = lock.gapEnd and millisUntil(lock.gapEnd) or math.max(0, call('PTTL', lock.key) + 1)
    if lock.holder and lock.holder.foreign then
      foreign = foreignId(lock.holder)
      writeTurn(lock, now(), 0, now())
    end
  end
  return {'queued', leaseEnd(), checkMillis, foreign}
end

-- In Redlock the holders here may be a minority that should now give way.
local function askHoldersToYield(lock)
  for _, id in ipairs(lock.holder.readers and readerIds(lock) or {lock.holder.id}) do
    wake(id)
  end
end

-- Tells a holder whose client may keep the lock after its release that somebody else wants it.
-- Each of a waiter's checks says so again, since a message can be lost.
local function recallIfRetained(holder)
  if holder and holder.description and string.find(holder.description, '&retain=', 1, true) then
    wake(holder.id, ' wanted')
  end
end

-- `intent` is 'try' (leave no trace unless granted), 'join', or 'stay' (never join a second time).
function operations.acquire(lock, id, mode, description, intent, agreedPlace, proposal)
  if not mayGrant() then
    return {'held-back'}
  end
  local request = {id = id, mode = mode, token = 0, span = 0, description = description}
  local place = tonumber(agreedPlace) or 0
  -- For any other request, uncontended.lua has just found the lock in use.
  if (mode == 'S' or redissonCompat) and intent ~= 'stay'
      and call('EXISTS', lock.key, lock.queue, lock.requests) == 0 then
    return granted(lock, grantAtOnce(lock, request, proposal), 0)
  end

  load(lock)
  if lock.holder and lock.holder.unusable then
    return {'unusable', lock.holder.unusable}
  end
  local grant = grantOf(lock, id)
  if grant then
    extend(lock, grant)
    return granted(lock, grant, place)
  end

  local oldPlace = tonumber(call('ZSCORE', lock.queue, id))
  local moves = intent == 'join' and (not oldPlace or (place > 0 and place ~= oldPlace))
  if moves then
    record(lock, request, place > 0 and place or nextPlace(lock), leaseEnd())
  elseif oldPlace then
    renewDeadline(lock, id)
  end
  advance(lock, id)

  grant = grantOf(lock, id)
  if grant then
    return granted(lock, grant, place)
  end
  recallIfRetained(lock.holder)
  if moves or oldPlace then
    if moves and inRedlock and firstWaiter(lock) == id then
      askHoldersToYield(lock)
    end
    return queued(lock, id)
  elseif intent == 'stay' then
    return {'gone'}
  elseif admits(lock, mode) and not firstWaiter(lock) then
    return granted(lock, grantAtOnce(lock, request, proposal), 0)
  end
  return {'busy', nextPlace(lock)}
end

function operations.describeWaiting(lock, id, description)
  local request = decode(call('HGET', lock.requests, id))
  if request and request.token == 0 then
    request.description = description
    call('HSET', lock.requests, id, encode(request))
  end
  return {'ok'}
end
