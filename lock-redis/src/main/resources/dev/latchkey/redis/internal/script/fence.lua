-- Runs one command on a key, unless a larger token has been used on that key.
local key, fence = KEYS[1], KEYS[2]
local token, command = ARGV[1], ARGV[2]

-- Another store's tokens can be too large for a Lua number, so they are compared as padded text.
local highest = redis.call('GET', fence)
if highest and highest > token then
  return {0, highest}
end
redis.call('SET', fence, token)
local reply = redis.call(command, key, unpack(ARGV, 3))

-- A Lua number has 53 bits, so a larger count is read again as text.
if type(reply) == 'number' and math.abs(reply) >= 2 ^ 53 then
  local name = string.upper(command)
  if name == 'HINCRBY' then
    return {2, redis.call('HGET', key, ARGV[3])}
  elseif string.find(name, '^INCR') or string.find(name, '^DECR') then
    return {2, redis.call('GET', key)}
  end
end
return {1, reply}
