local SIZE = 7000000
-- Twin of inventory.vs. Sold stacks are kept for reuse, so a trade allocates nothing.

local PLAYERS = 500
local KINDS = 48

local function main()
  local goods, players, spare, spares = {}, {}, {}, 0
  for i = 1, KINDS do goods[i] = "item" .. (i - 1) end
  for i = 0, PLAYERS - 1 do players[i * 7919 + 1000] = { gold = 0.0, bag = {} } end

  local seed, emptied = 5150, 0
  for _ = 1, SIZE do
    seed = seed * 48271 % 2147483647
    local player = players[seed % PLAYERS * 7919 + 1000]
    seed = seed * 48271 % 2147483647
    local item, price, bag = goods[seed % KINDS + 1], (1 + seed % 13) * 0.25, player.bag
    local stack = bag[item]
    if not stack then
      if spares > 0 then
        stack, spares = spare[spares], spares - 1
        stack.amount, stack.worth = 1, price
        bag[item] = stack
      else
        bag[item] = { amount = 1, worth = price }
      end
      player.gold = player.gold - price
    elseif seed % 7 < 2 then
      player.gold = player.gold + (stack.worth + stack.amount * 0.125)
      bag[item], spares, emptied = nil, spares + 1, emptied + 1
      spare[spares] = stack
    else
      stack.amount, stack.worth, player.gold = stack.amount + 1, stack.worth + price, player.gold - price
    end
  end

  -- Every sum is exact, so the order of `pairs` doesn't matter.
  local held, wealth = 0, 0.0
  for _, player in pairs(players) do
    wealth = wealth + player.gold
    for _, stack in pairs(player.bag) do held, wealth = held + stack.amount, wealth + stack.worth end
  end
  print(string.format("emptied %d held %d wealth %.3f", emptied, held, wealth))
end

main()
