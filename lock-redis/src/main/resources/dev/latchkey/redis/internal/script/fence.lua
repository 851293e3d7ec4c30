-- Runs one command on a key, unless a larger token has been used on that key.
local key, fence = KEYS[1], KEYS[2]
local token, command = ARGV[1], ARGV[2]

-- Another store's tokens can be too large for a Lua number, so they are compared as padded text.
local highest = redis.call('GET', fence)
if highest and highest > token then
  return {0}
end
redis.call('SET', fence, token)
return {1, redis.call(command, key, unpack(ARGV, 3))}
