-- Forgets one limit's usage. The result is { 1 } if there was any, and otherwise { 0 }.
return { call('DEL', key) }
