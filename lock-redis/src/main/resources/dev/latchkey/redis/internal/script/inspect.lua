-- Gives {'ok', holders, first waiters, number of waiters}. Each occupant is {id, mode, token,
-- milliseconds left, description}, and the mode of another library's holder is 'F'.
function operations.inspect(lock, maxWaiters)
  local function describe(ids)
    local occupants = {}
    for _, id in ipairs(ids) do
      local request = decode(call('HGET', lock.requests, id))
      local deadline = tonumber(call('ZSCORE', lock.deadlines, id))
      if request and deadline then
        occupants[#occupants + 1] =
          {id, request.mode, request.token, millisUntil(deadline), request.description}
      end
    end
    return occupants
  end

  load(lock)
  local holder, holders = lock.holder or {}, {}
  if holder.readers then
    holders = describe(readerIds(lock))
  elseif holder.foreign then
    holders[1] =
      {foreignId(holder), 'F', 0, call('PTTL', lock.key), string.sub(holder.foreign, 1, 200)}
  elseif holder.id then
    holders[1] = {holder.id, 'X', holder.token, call('PTTL', lock.key), holder.description}
  end
  local waiters = call('ZRANGEBYSCORE', lock.queue, '(0', '+inf', 'LIMIT', '0', maxWaiters)
  return {'ok', holders, describe(waiters), call('ZCOUNT', lock.queue, '(0', '+inf')}
end
