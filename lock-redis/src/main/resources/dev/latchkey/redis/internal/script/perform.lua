-- Unpacks the operation that starts at KEYS[first] and ARGV[at], and runs it. `position` is its place
-- in the batch.
return function(first, keyCount, at, position)
  local key, queue, deadlines, requests, tokens = unpack(KEYS, first, first + keyCount - 1)
  local keys = {key = key, queue = queue, deadlines = deadlines, requests = requests,
    tokens = tokens or KEYS[#KEYS], position = position}
  if inRedlock then
    keys.member, keys.leases = KEYS[1], KEYS[2]
  end

  local name = ARGV[at]
  if string.byte(name) == PACKED_RELEASE then
    local stripe, id, token, linger = string.match(name, '^.(%d+) (%S+) (%d+) (%a+)$')
    keys.stripe = stripe
    return operations.release(keys, id, token, linger)
  elseif string.byte(name) == PACKED_ACQUIRE then
    local stripe, id, mode, intent, place, proposal, rest =
      string.match(name, '^.(%d+) (%S+) (%a) (%a+) (%d*) (%d*) ()')
    keys.stripe = stripe
    return operations.acquire(keys, id, mode, string.sub(name, rest), intent, place, proposal)
  end
  keys.stripe = ARGV[at + 1]
  return operations[name](keys, unpack(ARGV, at + 4, at + 3 + ARGV[at + 3]))
end
