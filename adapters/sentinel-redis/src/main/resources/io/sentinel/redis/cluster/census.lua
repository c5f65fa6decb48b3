-- Counts the keys of one rule. They lie on any node of a cluster, so instances report them here afterwards.
--
-- The key is a hash from a time, in milliseconds, to the number of keys that expire shortly before it. A number can be
-- negative for a moment, when a key's move is reported before its creation.
--
-- ARGV: pairs of such a time and a change. Returns the number of keys that have not expired.
local millis = math.floor(now / 1000)

for i = 1, #ARGV, 2 do
  call('HINCRBY', key, ARGV[i], ARGV[i + 1])
end

local keys, last, fields = 0, 0, call('HGETALL', key)
for i = 1, #fields, 2 do
  local expiry = tonumber(fields[i])
  if expiry <= millis then
    call('HDEL', key, fields[i])
  else
    keys, last = keys + math.max(0, tonumber(fields[i + 1])), math.max(last, expiry)
  end
end
if last > 0 then call('PEXPIRE', key, last - millis) end
return { keys }
