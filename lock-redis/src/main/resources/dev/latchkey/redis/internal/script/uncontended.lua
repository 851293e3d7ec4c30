-- A writer that meets nobody else. Each shortcut takes the arguments of the operation of its name,
-- and either gives that operation's reply or changes nothing and returns nil.

local shortcuts = {}

local function encode(request)
  return string.format('latchkey/1 %s %s %.0f %d %s',
    request.id, request.mode, request.token, request.span, request.description)
end

-- Takes the free key. Redisson's scripts fail on a string, so for them it is a hash.
local function occupy(lock, value, millis)
  if redissonCompat then
    call('HSET', lock.key, value, '1')
    call('PEXPIRE', lock.key, millis)
  else
    assert(call('SET', lock.key, value, 'NX', 'PX', millis))
  end
end

local function isUnused(lock)
  return call('EXISTS', lock.key, lock.queue, lock.requests) == 0
end

function shortcuts.acquire(lock, id, mode, description, intent, _, proposal)
  if mode ~= 'X' or intent == 'stay' or not (mayGrant(lock) and isUnused(lock)) then
    return nil
  end
  local token, span = takeTokens(lock, tonumber(proposal))
  occupy(lock, encode({id = id, mode = mode, token = token, span = span, description = description}),
    leaseText)
  return {'granted', token, span, inRedlock and now() or nil, inRedlock and 0 or nil}
end

-- `token` is 0 for any.
local function isWriter(lock, id, token)
  local own = 'latchkey/1 ' .. id .. ' X ' .. (token == '0' and '' or token .. ' ')
  local value = redis.pcall('GET', lock.key)
  return type(value) == 'string' and string.sub(value, 1, #own) == own
end

function shortcuts.renew(lock, id, token)
  if lock.queue or redissonCompat or token == '0' or not isWriter(lock, id, token) then
    return nil
  end
  call('PEXPIRE', lock.key, leaseText)
  return {'ok'}
end

function shortcuts.release(lock, id, token, linger)
  if redissonCompat or linger == 'true' or call('EXISTS', lock.queue, lock.requests) > 0
      or not isWriter(lock, id, token) then
    return nil
  end
  call('DEL', lock.key)
  return {'ok'}
end
