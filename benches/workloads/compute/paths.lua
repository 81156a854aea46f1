local SIZE = 700
-- Twin of paths.vs. The heap is three reused arrays, so a search allocates nothing. Cells count from 1.

local SIDE = 128
local CELLS = SIDE * SIDE
local STEPS = { 1, -1, SIDE, -SIDE }

local seed, expanded = 1701, 0
local ranks, cells, costs, best, half, xs, ys = {}, {}, {}, {}, {}, {}, {}

local function roll(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function route(ground, from, goal)
  local ranks, cells, costs, best, half, xs, ys, steps = ranks, cells, costs, best, half, xs, ys, STEPS
  local goal_x, goal_y, n, count = xs[goal], ys[goal], 1, 0
  for cell = 1, CELLS do best[cell] = 1000000 end
  ranks[1], cells[1], costs[1], best[from] = 0, from, 0, 0
  while n > 0 do
    local here, so_far = cells[1], costs[1]
    if here == goal then
      expanded = expanded + count
      return so_far
    end
    local last, at, below = ranks[n], 1, 2
    while below < n do
      local rank = ranks[below]
      if below + 1 < n and ranks[below + 1] < rank then
        below = below + 1
        rank = ranks[below]
      end
      if last <= rank then break end
      ranks[at], cells[at], costs[at] = rank, cells[below], costs[below]
      at, below = below, below * 2
    end
    ranks[at], cells[at], costs[at] = last, cells[n], costs[n]
    n = n - 1

    if so_far <= best[here] then
      count = count + 1
      for i = 1, 4 do
        local cell = here + steps[i]
        local price = ground[cell]
        local cost = so_far + price
        if price > 0 and cost < best[cell] then
          best[cell] = cost
          local dx, dy = xs[cell] - goal_x, ys[cell] - goal_y
          if dx < 0 then dx = -dx end
          if dy < 0 then dy = -dy end
          local rank = (cost + 2 * (dx + dy)) * CELLS + cell
          n = n + 1
          at = n
          while at > 1 do
            local above = half[at]
            if ranks[above] <= rank then break end
            ranks[at], cells[at], costs[at] = ranks[above], cells[above], costs[above]
            at = above
          end
          ranks[at], cells[at], costs[at] = rank, cell, cost
        end
      end
    end
  end
  expanded = expanded + count
  return 0
end

local function free_cell(ground)
  local cell = roll(CELLS) + 1
  if ground[cell] > 0 then return cell end
  return free_cell(ground)
end

local function main()
  local ground = {}
  for i = 1, CELLS do
    ground[i], half[i], xs[i], ys[i] = 0, math.floor(i / 2), (i - 1) % SIDE, math.floor((i - 1) / SIDE)
  end
  for y = 1, SIDE - 2 do
    for x = 1, SIDE - 2 do
      if roll(5) > 0 then ground[y * SIDE + x + 1] = 2 + roll(3) end
    end
  end
  local total = 0
  for _ = 1, SIZE do
    local from = free_cell(ground)
    total = total + route(ground, from, free_cell(ground))
  end
  print(string.format("cost %d expanded %d", total, expanded))
end

main()
