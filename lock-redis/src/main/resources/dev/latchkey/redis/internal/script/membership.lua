-- Redlock only: records when a node may have forgotten its grants and claims, and how far it has
-- caught up since. NodeAdmission.java explains the protocol. `node.key` is the hash of token counters.

-- Whether the node has every claim that it voted for: it lost none, or has been given copies.
local function hasClaims(node)
  local since, founder = unpack(call('HMGET', node.member, 'since', 'founder'))
  return founder == '1' or (since and call('HGET', node.leases, 'restored') == since)
end

local function highestToken(node)
  local highest = 0
  for _, counter in ipairs(call('HVALS', node.key)) do
    highest = math.max(highest, tonumber(counter))
  end
  return highest
end

-- Notices a restart or a flush, and otherwise writes nothing. `durable` says whether the node syncs
-- each write, if known.
local function noticeLoss(node, durable)
  local run = string.match(call('INFO', 'server'), 'run_id:(%x+)')
  local lastRun, wasDurable, since, used =
    unpack(call('HMGET', node.member, 'run', 'durable', 'since', 'used'))
  -- A node that now has no log may have loaded `wasDurable` from an old snapshot.
  local keptGrants = wasDurable == 'true' and durable == 'true'
  if not since or (run ~= lastRun and not keptGrants) then
    since = digits(now())
    setFields(node.member, 'since', since, 'founder', '0')
  end
  if run ~= lastRun then
    setFields(node.member, 'run', run)
  end
  if durable and durable ~= wasDurable then
    setFields(node.member, 'durable', durable)
  end
  votes = nil
  return run, since, used
end

-- For a client that creates nothing. Its revoke can still pass a lock on, which a node that has
-- restarted from an old snapshot must not do.
function operations.visit(node, durable)
  if call('EXISTS', node.member) == 1 then
    noticeLoss(node, durable)
  end
  return {'ok'}
end

-- NodeReport.java reads the reply.
function operations.survey(node, durable)
  local run, since, used = noticeLoss(node, durable)
  local longest = tonumber(call('HGET', node.leases, 'longest')) or 0
  if longest < leaseMillis then
    longest = leaseMillis
    raise(node.leases, 'longest', longest)
  end
  local standing = hasClaims(node) and 'WHOLE' or mayGrant() and 'LACKS_CLAIMS' or 'SITTING_OUT'
  return {used and 'used' or 'unused', standing, run, tonumber(since), longest, highestToken(node),
    now()}
end

function operations.admit(node, since, founder, longestLease, highest)
  if call('HGET', node.member, 'since') ~= since then
    return {'gone'}
  end
  if founder == 'true' then
    setFields(node.member, 'founder', '1')
  end
  if tonumber(highest) > math.max(now(), highestToken(node)) then
    raise(node.key, 'floor', tonumber(highest))
  end
  raise(node.leases, 'longest', tonumber(longestLease))
  setFields(node.leases, 'surveyed', since)
  votes = nil
  return {'ok'}
end
