-- Passes the lock down the queue, and now and then leaves it free for other libraries' clients,
-- which do not queue and would otherwise never find it so.

local GAP = 20000
-- Where another library is expected but not yet seen, a gap costs at most 4% of a busy lock's time and none of a quiet one's.
local LONG_TURN, LONG_TURN_GRANTS = 500000, 16
local SHORT_TURN = 50000
local FOREIGN_MEMORY = 60000000

-- A wake-up is a hint, so a user with no right to publish can still release.
local function wake(id, news)
  redis.pcall('PUBLISH', 'latchkey/v1/wake/' .. string.match(id, '^[^-]*'), id .. (news or ''))
end

local function wakeRedisson(lock)
  if redissonCompat then
    local tagged = string.find(lock.key, '{', 1, true) and lock.key or '{' .. lock.key .. '}'
    local channel = 'redisson_lock__channel:' .. tagged
    redis.pcall('PUBLISH', channel, '0')
    -- In a Cluster, which kind Redisson listens to depends on its version and its settings.
    if inCluster then
      redis.pcall('SPUBLISH', channel, '0')
    end
  end
end

-- A turn is a run of grants with no gap. It starts at `start`, which is in the future during a gap.
local function readTurn(lock)
  local start, grants, foreignSeen =
    string.match(call('HGET', lock.requests, 'turn') or '', '^(%d+) (%d+) (%d+)$')
  return tonumber(start) or now(), tonumber(grants) or 0, tonumber(foreignSeen) or 0
end

local function writeTurn(lock, start, grants, foreignSeen)
  call('HSET', lock.requests, 'turn', string.format('%.0f %.0f %.0f', start, grants, foreignSeen))
end

-- Returns whether the free lock may go to the first waiter now.
local function takeTurn(lock, waiter)
  if inRedlock then
    return true
  end
  local start, grants, foreignSeen = readTurn(lock)
  if start > now() and start <= now() + GAP then
    lock.gapEnd = start
    return false
  end
  local shared = redissonCompat or now() - foreignSeen < FOREIGN_MEMORY
  if not (shared or expectsOthers) then
    return true
  end
  start = grants == 0 and now() or start
  if now() - start > (shared and SHORT_TURN or LONG_TURN) and (shared or grants >= LONG_TURN_GRANTS) then
    lock.gapEnd = now() + GAP
    writeTurn(lock, lock.gapEnd, 0, foreignSeen)
    wakeRedisson(lock)
    wake(waiter)
    return false
  end
  writeTurn(lock, start, grants + 1, foreignSeen)
  return true
end

local function admits(lock, mode)
  return not lock.holder or (lock.holder.readers and mode == 'S')
end

-- Grants to every waiter at the head that can hold now. A grant ends at the waiter's own deadline,
-- so any number of dead waiters cost one lease in all. `caller` needs no message.
local function advance(lock, caller)
  while admits(lock, 'S') do
    local id = firstWaiter(lock)
    if not id or not mayGrant() then
      return
    end
    local request = decode(call('HGET', lock.requests, id))
    local deadline = tonumber(call('ZSCORE', lock.deadlines, id))
    if not (request and deadline) then
      forget(lock, id)
    elseif admits(lock, request.mode) and (lock.holder or takeTurn(lock, id)) then
      request.token, request.span = takeTokens(lock.tokens, lock.stripe)
      if request.mode == 'X' then
        forget(lock, id)
      end
      hold(lock, request, deadline)
      if id ~= caller then
        wake(id, string.format(' %.0f %d %.0f', request.token, request.span, deadline))
      end
    else
      return
    end
  end
end
