-- Stands before every script. Each has one key, and reads the time from Redis's clock, in microseconds.
local key = KEYS[1]

-- Redis does not say which command an ACL forbids a script to run, so the error is given its name.
local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) == 'table' and reply.err then error(command .. ' failed: ' .. reply.err, 0) end
  return reply
end

local clock = call('TIME')
local now = clock[1] * 1000000 + clock[2]
