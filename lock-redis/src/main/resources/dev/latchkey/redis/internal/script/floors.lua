-- Raising the counters that tokens.lua reads.

-- Always writes, so that a WAIT behind a repeat has something to wait for.
local function raise(key, field, floor)
  setFields(key, field, digits(math.max(floor, tonumber(call('HGET', key, field)) or 0)))
end

function operations.raiseFloor(counters, floor)
  raise(counters.key, 'floor', tonumber(floor))
  return {'ok'}
end
