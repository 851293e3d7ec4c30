-- Reads and writes the keys of one name. docs/stores/redis.md describes them.

local READERS = 'latchkey/1 readers'

local function decode(text)
  local id, mode, token, span, description =
    string.match(text or '', '^latchkey/1 (%S+) ([XS]) (%d+) (%d+) (.*)$')
  return id and {id = id, mode = mode, token = tonumber(token), span = tonumber(span),
    description = description}
end

-- Returns nil, an exclusive request, {readers}, {foreign = value}, or {unusable = type}.
local function readHolder(lock)
  local value = redis.pcall('GET', lock.key)
  local isString = type(value) ~= 'table'
  if not isString then
    local kind = call('TYPE', lock.key).ok
    if kind ~= 'hash' or call('HLEN', lock.key) ~= 1 then
      return {unusable = kind}
    end
    value = call('HKEYS', lock.key)[1]
  end
  if not value then
    return nil
  elseif value == READERS then
    return {readers = true}
  end
  return decode(value) or ((isString or redissonCompat) and {foreign = value} or {unusable = 'hash'})
end

local function foreignId(holder)
  return 'foreign-' .. string.sub(redis.sha1hex(holder.foreign), 1, 20)
end

local function vacate(lock)
  call('DEL', lock.key)
  lock.holder = nil
end

-- Waiters have a positive place in the queue. Readers that hold the lock have place 0.
local function firstWaiter(lock)
  local first = call('ZRANGEBYSCORE', lock.queue, '(0', '+inf', 'WITHSCORES', 'LIMIT', '0', '1')
  return first[1], tonumber(first[2])
end

local function readerIds(lock)
  return call('ZRANGEBYSCORE', lock.queue, '0', '0')
end

local function nextPlace(lock)
  local last = tonumber(call('ZRANGE', lock.queue, '-1', '-1', 'WITHSCORES')[2]) or 0
  -- The position in the batch keeps one client's simultaneous requests in order.
  return math.max(now() + lock.position, last + 1)
end

local function setDeadline(lock, id, deadline)
  call('ZADD', lock.deadlines, digits(deadline), id)
  local millis = millisUntil(deadline)
  if call('PTTL', lock.queue) <= millis then
    -- A little extra spares the next requests these three calls.
    millis = math.ceil(millis * 1.1)
    call('PEXPIRE', lock.queue, millis)
    call('PEXPIRE', lock.deadlines, millis)
    call('PEXPIRE', lock.requests, millis)
  end
end

-- A full server refuses ZADD only as a script's first write, so one that does nothing goes first.
local function renewDeadline(lock, id)
  call('ZREM', lock.deadlines, '')
  setDeadline(lock, id, leaseEnd())
end

local function record(lock, request, place, deadline)
  call('HSET', lock.requests, request.id, encode(request))
  call('ZADD', lock.queue, digits(place), request.id)
  setDeadline(lock, request.id, deadline)
end

local function forget(lock, id)
  call('ZREM', lock.deadlines, id)
  call('HDEL', lock.requests, id)
  return call('ZREM', lock.queue, id) == 1
end

local function keepReaders(lock, deadline)
  if not lock.holder then
    occupy(lock, READERS, millisUntil(deadline))
    lock.holder = {readers = true}
  elseif call('PTTL', lock.key) < millisUntil(deadline) then
    call('PEXPIRE', lock.key, millisUntil(deadline))
  end
end

-- Makes a request a holder. The key is free, or held by readers if the request is shared.
local function hold(lock, request, deadline)
  if request.mode == 'X' then
    occupy(lock, encode(request), millisUntil(deadline))
    lock.holder = request
  else
    record(lock, request, 0, deadline)
    keepReaders(lock, deadline)
  end
end

local function vacateIfNoReaders(lock)
  if call('ZCOUNT', lock.queue, '0', '0') == 0 then
    vacate(lock)
  end
end

-- Reads the holder, and drops every request that has expired or lost the key.
local function load(lock)
  lock.holder = readHolder(lock)
  lock.crowded = call('EXISTS', lock.queue) == 1
  local shared = lock.holder and lock.holder.readers
  if lock.crowded then
    for _, id in ipairs(call('ZRANGEBYSCORE', lock.deadlines, '-inf', digits(now()))) do
      forget(lock, id)
    end
    for _, id in ipairs(shared and {} or readerIds(lock)) do
      forget(lock, id)
    end
  end
  if shared then
    vacateIfNoReaders(lock)
  end
end

-- Returns the grant with this id. With a token, a later grant under the same id does not count.
local function grantOf(lock, id, token)
  local grant = lock.holder
  if grant and grant.readers then
    grant = decode(call('HGET', lock.requests, id))
  end
  if grant and grant.id == id and grant.token > 0 and (not token or grant.token == tonumber(token)) then
    return grant
  end
  return nil
end

local function extend(lock, grant)
  if grant.mode == 'X' then
    call('PEXPIRE', lock.key, leaseMillis)
  else
    renewDeadline(lock, grant.id)
    keepReaders(lock, leaseEnd())
  end
end

local function drop(lock, grant)
  if grant.mode == 'S' then
    forget(lock, grant.id)
    vacateIfNoReaders(lock)
  else
    vacate(lock)
  end
end
