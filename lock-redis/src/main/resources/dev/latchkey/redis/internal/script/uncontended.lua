-- A writer that meets nobody else. Each shortcut takes the operation that starts at KEYS[first] and
-- ARGV[at], and either gives its reply or changes nothing and returns nil.

local PACKED_ACQUIRE, PACKED_RELEASE = 43, 45 -- '+' and '-'

local function acquireAlone(first, at)
  local key, packed = KEYS[first], ARGV[at]
  local stripe, id, intent, proposal, rest =
    string.match(packed, '^.(%d+) ([^ ]+) X (%a+) %d* (%d*) ()')
  if not stripe or intent == 'stay' or not mayGrant()
      or call('EXISTS', key, KEYS[first + 1], KEYS[first + 3]) > 0 then
    return nil
  end
  local token, span = takeTokens(KEYS[#KEYS], stripe, inRedlock and tonumber(proposal))
  call('SET', key, string.format(REQUEST_FORMAT, id, 'X', token, span, string.sub(packed, rest)),
    'PX', leaseText)
  return inRedlock and {'granted', token, span, now(), 0} or {'granted', token, span}
end

local function isWriter(key, id, token)
  local own = 'latchkey/1 ' .. id .. ' X ' .. (token == '0' and '' or token .. ' ')
  local value = redis.pcall('GET', key)
  return type(value) == 'string' and string.sub(value, 1, #own) == own
end

local function releaseAlone(first, at)
  local id, token = string.match(ARGV[at], '^.%d+ ([^ ]+) (%d+) false$')
  if not id or call('EXISTS', KEYS[first + 1], KEYS[first + 3]) > 0
      or not isWriter(KEYS[first], id, token) then
    return nil
  end
  call('DEL', KEYS[first])
  return {'ok'}
end

local function renewAlone(first, at)
  local id, token = ARGV[at + 4], ARGV[at + 5]
  if ARGV[at + 2] ~= '1' or token == '0' or not isWriter(KEYS[first], id, token) then
    return nil
  end
  call('PEXPIRE', KEYS[first], leaseText)
  return {'ok'}
end
