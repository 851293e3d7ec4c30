-- Fencing tokens. A counter is the last token given out, and follows the clock from behind, so
-- that tokens go on rising if it is lost.

-- Returns a first token and a span. Redlock proposes one token to all its nodes: if a majority
-- accepts it, there is nothing to write back.
local function takeTokens(counters, stripe, proposal)
  local MAX_SPAN, FAR_AHEAD, PROPOSAL_TOLERANCE = 64, 1000000, 50000
  local stored, time = call('HMGET', counters, stripe, 'floor'), now()
  local last = math.max(tonumber(stored[1]) or 0, tonumber(stored[2]) or 0)
  local token, span = math.max(last + 1, time - MAX_SPAN + 1), MAX_SPAN
  if proposal and stored[1] and proposal > last
      and math.abs(proposal - time) < PROPOSAL_TOLERANCE then
    token = proposal
  elseif token < time + FAR_AHEAD then
    -- Further ahead, after a floor was raised, short spans would not let the clock catch up soon.
    span = math.max(1, time - token + 1)
  end
  call('HSET', counters, stripe, string.format('%.0f', token + span - 1))
  return token, span
end
