-- Runs a batch. After the settings, ARGV has for each operation: its name, its token stripe, its
-- number of keys, its number of arguments, and those arguments. KEYS has each operation's keys in
-- turn, after the two keys of a Redlock node.

local function perform(name, ...)
  local reply = shortcuts[name] and shortcuts[name](...)
  if not reply and not operations[name] then
    defineOperations()
  end
  return reply or operations[name](...)
end

local replies = {}
local nextKey, nextArgument = inRedlock and 3 or 1, 4
while nextArgument <= #ARGV do
  local name, stripe, keyCount, argumentCount = unpack(ARGV, nextArgument, nextArgument + 3)
  local key, queue, deadlines, requests, tokens = unpack(KEYS, nextKey, nextKey + keyCount - 1)
  local keys = {key = key, queue = queue, deadlines = deadlines, requests = requests,
    tokens = tokens, stripe = stripe, position = #replies}
  if inRedlock then
    keys.member, keys.leases = KEYS[1], KEYS[2]
  end
  local first = nextArgument + 4
  nextKey, nextArgument = nextKey + keyCount, first + argumentCount

  -- One name's error must not fail the others.
  local succeeded, reply = pcall(perform, name, keys, unpack(ARGV, first, nextArgument - 1))
  replies[#replies + 1] =
    succeeded and reply or {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
return replies
