-- Places that instances hold under a lease: those of a concurrency limit.
--
-- The key is a hash from an instance to '<places> <expiry>', in milliseconds of Redis's clock. An instance always
-- states all that it holds, so a lost reply, a flush or a failover is put right by its next call.
--
-- ARGV: instance, places to keep, further places wanted, capacity, lease. Returns the further places granted, and how
-- many all instances now hold.
local instance = ARGV[1]
local keep, wanted, capacity, lease = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local millis = math.floor(now / 1000)

local others, holders = 0, call('HGETALL', key)
for i = 1, #holders, 2 do
  local places, expiry = string.match(holders[i + 1], '(%d+) (%d+)')
  if tonumber(expiry) <= millis then
    call('HDEL', key, holders[i])
  elseif holders[i] ~= instance then
    others = others + places
  end
end

local granted = math.max(0, math.min(wanted, capacity - others - keep))
if keep + granted == 0 then
  call('HDEL', key, instance)
else
  call('HSET', key, instance, string.format('%.0f %.0f', keep + granted, millis + lease))
  call('PEXPIRE', key, lease)
end
return { granted, others + keep + granted }
