-- A sliding window: a permit comes back one interval after it was booked.
--
-- The key is a hash that holds a queue of runs, from 'head' up to 'tail'. Run i has 'n<i>' permits, of which the last
-- was booked at 't<i>'. As in the engine, a permit may be taken up to 10 ms before it is due but is booked when it was
-- due, and above a capacity of 128 a run gathers a hundredth of the window. A ticket is the number of a run.
--
-- A count above 0 makes debts carry over, up to that many permits: what does not fit is 'owed', and is booked as
-- earlier permits come back, under the capacity 'cap'. A capacity of 0 stands for 'cap', and only reads the usage.
local TOLERANCE = 10000

local function field(name, run)
  return name .. string.format('%.0f', run)
end

local function read(run)
  local values = call('HMGET', key, field('t', run), field('n', run))
  return tonumber(values[1]), tonumber(values[2])
end

local function write(run, time, permits)
  call('HSET', key, field('t', run), time, field('n', run), permits)
end

-- Numbering starts at the clock, so that a ticket from before a flush names no run after it.
local state = call('HMGET', key, 'head', 'tail', 'held', 'open', 'owed', 'cap')
local head, tail = tonumber(state[1]) or now, tonumber(state[2]) or now
local held, open = tonumber(state[3]) or 0, tonumber(state[4]) or 0
local owed, asked = tonumber(state[5]) or 0, capacity
if owed > 0 then capacity = tonumber(state[6]) end
if head == tail and needsRoom then return { -1 } end

local function expiry()
  return head < tail and read(tail - 1) + interval * (owed > 0 and 1 + math.ceil(owed / capacity) or 1) or 0
end

local function append(at, permits)
  local last, booked = 0, 0
  if head < tail then last, booked = read(tail - 1) end
  at = math.max(at, last)
  if head == tail or at > open then
    tail, booked = tail + 1, 0
    open = (capacity > 128 or tail - head > 256) and at + math.floor(interval / 100) or at
  end
  write(tail - 1, at, booked + permits)
  held = held + permits
end

-- Books a debt at its own time, or up to a tenth of the window later. To make room, later runs move up by one. Their
-- tickets then name the run before, which can only make permits come back later than they might.
local function insert(at, permits)
  local run = tail
  while run > head and read(run - 1) >= at do run = run - 1 end
  if run == tail then return append(at, permits) end
  local time, booked = read(run)
  if time > at + interval / 10 then
    for later = tail - 1, run, -1 do write(later + 1, read(later)) end
    time, booked, tail = at, 0, tail + 1
  end
  write(run, time, booked + permits)
  held = held + permits
end

local function repay(at)
  local paid = math.min(owed, capacity - held)
  if paid > 0 then
    append(at, paid)
    owed = owed - paid
  end
end

-- A full window that has repaid a debt for whole intervals looks as it did, only so much later.
local function skipRepaidIntervals()
  local intervals = math.min(math.floor(owed / capacity), math.floor((now - read(tail - 1)) / interval))
  if held ~= capacity or intervals < 1 then return end
  for run = head, tail - 1 do
    local time, booked = read(run)
    write(run, time + intervals * interval, booked)
  end
  owed, open = owed - intervals * capacity, open + intervals * interval
end

local function expire()
  while head < tail do
    if owed > 0 then skipRepaidIntervals() end
    local time, booked = read(head)
    if time + interval > now then break end
    call('HDEL', key, field('t', head), field('n', head))
    held, head = held - booked, head + 1
    repay(time + interval)
  end
end

-- When so many of the permits that are held or owed have come back.
local function returnOf(permits)
  local rounds, index = math.floor((permits - 1) / held), (permits - 1) % held
  for run = head, tail - 1 do
    local time, booked = read(run)
    if index < booked then return time + (rounds + 1) * interval end
    index = index - booked
  end
end

local before = expiry()

for i = firstReturn, #ARGV, 2 do
  local run = tonumber(ARGV[i])
  if run >= head and run < tail then
    local time, booked = read(run)
    local back = math.min(booked, tonumber(ARGV[i + 1]))
    write(run, time, booked - back)
    held = held - back
  end
end

expire()
if asked > 0 then capacity = asked end
repay(now)

for i = firstDebt, firstReturn - 1, 2 do
  local permits = tonumber(ARGV[i + 1])
  local fitting = count > 0 and math.max(0, math.min(permits, capacity - held)) or permits
  if fitting > 0 then insert(now - ARGV[i], fitting) end
  if fitting < permits then owed = math.max(owed, math.min(count, owed + permits - fitting)) end
end
if firstReturn > firstDebt then expire() end

local free, at, retry, coming = capacity - held, now, 0, 0
for run = head, tail - 1 do
  if free >= most or owed > 0 then break end
  local time, booked = read(run)
  local due = time + interval
  if due <= now + TOLERANCE then
    free, at = free + booked, math.max(at, due)
  else
    coming, retry = coming + booked, due - TOLERANCE - now
    if free + coming >= least then break end
  end
end

local granted = owed > 0 and 0 or grant(free)
if granted > 0 then append(at, granted) end

if head == tail then
  call('DEL', key)
  return { 0, 0, 0, 0, 0, before, 0 }
end
call('HSET', key, 'head', head, 'tail', tail, 'held', held, 'open', open)
local nextReturn = read(head) + interval - now
if owed > 0 then
  call('HSET', key, 'owed', owed, 'cap', capacity)
  nextReturn = returnOf(held + owed + 1 - capacity) - now
  retry = returnOf(held + owed + math.max(1, least) - capacity) - now
elseif state[5] then
  call('HDEL', key, 'owed', 'cap')
end
local after = expiry()
expireAt(after)
return { granted, tail - 1, retry, held + owed, nextReturn, before, after }
