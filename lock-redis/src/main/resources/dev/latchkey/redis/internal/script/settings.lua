-- The first part of the lock script. Script.java lists the parts, and dispatch.lua runs a batch.
-- Times are microseconds on the server's clock.

local leaseText, leaseMillis = ARGV[1], tonumber(ARGV[1])
local redissonCompat = ARGV[2] == 'redisson'
local expectsOthers = ARGV[2] ~= ''
local inCluster = ARGV[3] == 'cluster'
local inRedlock = ARGV[3] == 'redlock'

local call = redis.call

-- Each operation takes a table of keys and then its own arguments, and returns {status, ...}.
local operations = {}

-- Lua's own conversion to text keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

-- Sets fields of a hash that has a fixed number of them, even on a server at `maxmemory`. Redis
-- refuses HSET only as a script's first write, so a write that does nothing goes first.
local function setFields(key, ...)
  call('HDEL', key, '')
  call('HSET', key, ...)
end

local clock
local function now()
  if not clock then
    local time = call('TIME')
    clock = time[1] * 1000000 + time[2]
  end
  return clock
end

local function leaseEnd()
  return now() + leaseMillis * 1000
end

local function millisUntil(time)
  return math.max(1, math.ceil((time - now()) / 1000))
end
