-- The bucket of one hot-parameter value: refilled, once more than an interval has passed, by its count for each.
--
-- The key is a hash of what is 'spent' and when it was refilled ('at'). A ticket is the time of the refill that its
-- permits came from.
local state = call('HMGET', key, 'spent', 'at')
local spent, at = tonumber(state[1]) or 0, tonumber(state[2]) or now
if spent == 0 and needsRoom then return { -1 } end

local function expiry()
  return spent == 0 and 0 or at + math.max(interval, math.min(spent, capacity) * interval / count)
end

-- What is still spent at that time, and since when.
local function refill(time)
  if spent > 0 and time - at <= interval then return spent, at end
  return math.max(0, math.min(spent, capacity) - math.floor(math.max(0, time - at) * count / interval)), time
end

local before = expiry()

for i = firstReturn, #ARGV, 2 do
  if tonumber(ARGV[i]) == at then spent = math.max(0, spent - tonumber(ARGV[i + 1])) end
end

for i = firstDebt, firstReturn - 1, 2 do
  spent, at = refill(now - ARGV[i])
  spent = spent + ARGV[i + 1]
end

local used, refilled = refill(now)
local granted, retry = grant(capacity - used), 0
if granted > 0 then
  used = used + granted
  spent, at = used, refilled
else
  retry = at + math.max(interval + 1, math.ceil((math.min(spent, capacity) + least - capacity) * interval / count)) - now
end

if spent == 0 then
  call('DEL', key)
else
  call('HSET', key, 'spent', spent, 'at', at)
  expireAt(expiry())
end
return { granted, at, math.max(0, retry), used, used > 0 and math.max(0, at + interval - now) or 0, before, expiry() }
