-- The list of live instances, and their notices of concurrency limits of which one holds more than its share.
--
-- The key is a hash in the format of places.lua, in which an instance holds one place. A notice is a field that is
-- named after the number of its limit. It holds no place, and has a third value: the places that all instances hold.
--
-- ARGV: instance, its lease, the lease of a notice, the most notices, then pairs of a limit's number and its places.
-- Returns the number of instances, then such a pair for each notice.
local instance, lease, noticeLease, room = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local millis = math.floor(now / 1000)

call('HSET', key, instance, string.format('1 %.0f', millis + lease))
call('PEXPIRE', key, lease)

local result, noticed, fields = { 0 }, {}, call('HGETALL', key)
for i = 1, #fields, 2 do
  local places, expiry, total = string.match(fields[i + 1], '(%d+) (%d+) ?(%d*)')
  if tonumber(expiry) <= millis then
    call('HDEL', key, fields[i])
  elseif total == '' then
    result[1] = result[1] + places
  else
    noticed[fields[i]], room = true, room - 1
    table.insert(result, tonumber(fields[i]))
    table.insert(result, tonumber(total))
  end
end

for i = 5, #ARGV, 2 do
  if not noticed[ARGV[i]] then room = room - 1 end
  if noticed[ARGV[i]] or room >= 0 then
    call('HSET', key, ARGV[i], string.format('0 %.0f %s', millis + noticeLease, ARGV[i + 1]))
  end
end
return result
