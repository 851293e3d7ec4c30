-- Gives {'ok', ids} for the requests of one client, granted or waiting. Their ids share a prefix.
function operations.requestsOf(lock, prefix)
  local ids = call('ZRANGE', lock.queue, '0', '-1')
  local holder = readHolder(lock)
  ids[#ids + 1] = holder and holder.id
  local own = {}
  for _, id in ipairs(ids) do
    if string.sub(id, 1, #prefix) == prefix then
      own[#own + 1] = id
    end
  end
  return {'ok', own}
end
