-- Runs a batch. KEYS has the two keys of a Redlock node, if this is one, and then each operation's
-- keys in turn. After the settings, ARGV has for each operation its name, its token stripe, its
-- number of keys, its number of arguments, and those arguments.
--
-- Each element costs the client and the server about as much as a command does. So an acquire or a
-- release is packed into one element of ARGV, and all of them share the last of KEYS, the counters.

local perform
local replies = {}
local first, at = inRedlock and 3 or 1, 4
while ARGV[at] do
  local kind = string.byte(ARGV[at])
  local shortcut = kind == PACKED_ACQUIRE and acquireAlone or kind == PACKED_RELEASE and releaseAlone
  local keyCount, length = 4, 1
  if not shortcut then
    shortcut = ARGV[at] == 'renew' and renewAlone
    keyCount, length = ARGV[at + 2], 4 + ARGV[at + 3]
  end

  -- One name's error must not fail the others.
  local succeeded, reply = true, nil
  if shortcut and not redissonCompat then
    succeeded, reply = pcall(shortcut, first, at)
  end
  if succeeded and not reply then
    perform = perform or defineOperations()
    succeeded, reply = pcall(perform, first, keyCount, at, #replies)
  end
  replies[#replies + 1] =
    succeeded and reply or {'error', type(reply) == 'table' and reply.err or tostring(reply)}
  first, at = first + keyCount, at + length
end
return replies
