-- Redlock only: keeps a node that may have forgotten its grants from granting until they have
-- expired, going by what membership.lua has recorded.

local votes
local function mayGrant()
  if not inRedlock then
    return true
  end
  if votes == nil then
    local member, leases = KEYS[1], KEYS[2]
    local since, founder, used = unpack(call('HMGET', member, 'since', 'founder', 'used'))
    votes = founder == '1'
    if since and not votes then
      local surveyed, longest = unpack(call('HMGET', leases, 'surveyed', 'longest'))
      votes = surveyed == since and now() > since + longest * 1010
    end
    if votes and not used then
      setFields(member, 'used', '1')
    end
  end
  return votes
end
