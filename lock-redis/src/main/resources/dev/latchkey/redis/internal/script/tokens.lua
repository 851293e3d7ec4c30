-- Fencing tokens. A counter is the last token given out, and follows the clock from behind, so
-- that tokens go on rising if it is lost.

local MAX_SPAN = 64
local FAR_AHEAD = 1000000
local PROPOSAL_TOLERANCE = 50000

-- Returns a first token and a span. Redlock proposes one token to all its nodes: if a majority
-- accepts it, there is nothing to write back.
local function takeTokens(lock, proposal)
  local stored = call('HMGET', lock.tokens, lock.stripe, 'floor')
  local last = math.max(tonumber(stored[1]) or 0, tonumber(stored[2]) or 0)
  local token, span = math.max(last + 1, now() - MAX_SPAN + 1), MAX_SPAN
  if proposal and stored[1] and proposal > last
      and math.abs(proposal - now()) < PROPOSAL_TOLERANCE then
    token = proposal
  elseif token < now() + FAR_AHEAD then
    -- Further ahead, after a floor was raised, short spans would not let the clock catch up soon.
    span = math.max(1, now() - token + 1)
  end
  call('HSET', lock.tokens, lock.stripe, digits(token + span - 1))
  return token, span
end
