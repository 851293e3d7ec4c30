-- What the operations in the later parts share.

-- Each operation takes a table of keys and then its own arguments, and returns {status, ...}.
local operations = {}

local leaseMillis = tonumber(leaseText)
local expectsOthers = ARGV[2] ~= ''
local inCluster = ARGV[3] == 'cluster'

local function digits(number)
  return string.format('%.0f', number)
end

local function leaseEnd()
  return now() + leaseMillis * 1000
end

local function millisUntil(time)
  return math.max(1, math.ceil((time - now()) / 1000))
end

local function encode(request)
  return string.format(REQUEST_FORMAT,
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
