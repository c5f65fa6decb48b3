-- Stands before window.lua and bucket.lua, which take the same arguments and give the same result.
--
-- ARGV: capacity, interval, count; the permits that must be free for a grant, the smallest grant (larger only for an
-- overdraft), the largest; 1 if the key may be created; the number of debts. Then follow the debts, oldest first, each
-- as its age and its permits, and last pairs of a ticket and a number of permits that go back.
--
-- The result is { -1 } if the key would have to be created and may not. Otherwise it has the permits granted, their
-- ticket, the wait until a refused request can be granted, the permits now used, the wait until any of them comes back,
-- and when the key was to expire before and is to now, or 0 for no key.
local capacity, interval, count = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local least, smallest, most = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local firstDebt = 9
local firstReturn = firstDebt + 2 * tonumber(ARGV[8])
local needsRoom = ARGV[7] ~= '1' and (most > 0 or firstReturn > firstDebt)

local function grant(free)
  return free >= least and math.max(smallest, math.min(free, most)) or 0
end

local function expireAt(expiry)
  call('PEXPIRE', key, math.max(1, math.ceil((expiry - now) / 1000) + 1))
end
