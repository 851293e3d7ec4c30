-- Runs a batch. KEYS has the two keys of a Redlock node, if this is one, and then each operation's
-- keys in turn. After the settings, ARGV has for each operation its name, its token stripe, its
-- number of keys, its number of arguments, and those arguments.
--
-- Each element costs the client and the server about as much as a command does. So an acquire or a
-- release is packed into one element of ARGV, and all of them share the last of KEYS, the counters.

local PACKED_ACQUIRE, PACKED_RELEASE = string.byte('+-', 1, 2)

local function perform(name, ...)
  local reply = shortcuts[name] and shortcuts[name](...)
  if not reply and not operations[name] then
    defineOperations()
  end
  return reply or operations[name](...)
end

local function performPacked(lock, packed)
  if string.byte(packed) == PACKED_RELEASE then
    local stripe, id, token, linger = string.match(packed, '^.(%d+) (%S+) (%d+) (%a+)$')
    lock.stripe = stripe
    return perform('release', lock, id, token, linger)
  end
  local stripe, id, mode, intent, place, proposal, rest =
    string.match(packed, '^.(%d+) (%S+) (%a) (%a+) (%d*) (%d*) ()')
  lock.stripe = stripe
  return perform('acquire', lock, id, mode, string.sub(packed, rest), intent, place, proposal)
end

local KEYS, ARGV = KEYS, ARGV
local replies = {}
local nextKey, nextArgument = inRedlock and 3 or 1, 4
while nextArgument <= #ARGV do
  local name = ARGV[nextArgument]
  local kind = string.byte(name)
  local isPacked = kind == PACKED_ACQUIRE or kind == PACKED_RELEASE
  local keyCount = isPacked and 4 or ARGV[nextArgument + 2]
  local key, queue, deadlines, requests, tokens = unpack(KEYS, nextKey, nextKey + keyCount - 1)
  local keys = {key = key, queue = queue, deadlines = deadlines, requests = requests,
    tokens = isPacked and KEYS[#KEYS] or tokens, stripe = ARGV[nextArgument + 1], position = #replies}
  if inRedlock then
    keys.member, keys.leases = KEYS[1], KEYS[2]
  end
  nextKey = nextKey + keyCount

  -- One name's error must not fail the others.
  local succeeded, reply
  if isPacked then
    nextArgument = nextArgument + 1
    succeeded, reply = pcall(performPacked, keys, name)
  else
    local first = nextArgument + 4
    nextArgument = first + ARGV[nextArgument + 3]
    succeeded, reply = pcall(perform, name, keys, unpack(ARGV, first, nextArgument - 1))
  end
  replies[#replies + 1] =
    succeeded and reply or {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
return replies
