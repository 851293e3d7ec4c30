-- The first part of the lock script. Script.java lists the parts, and dispatch.lua runs a batch.
-- Times are microseconds on the server's clock.

local KEYS, ARGV, call = KEYS, ARGV, redis.call
local leaseText = ARGV[1]
local redissonCompat = ARGV[2] == 'redisson'
local inRedlock = ARGV[3] == 'redlock'

-- A request's id, mode, token, span and description. Lua's own conversion of a number to text
-- keeps only 14 digits.
local REQUEST_FORMAT = 'latchkey/1 %s %s %.0f %d %s'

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
