local SIZE = 100
-- Twin of caves.vs. Rows and columns count from 1, and the steps are one table for good.

local SIDE = 128
local ROUNDS = 12
local STEPS = { 1, -1, SIDE, -SIDE }
local floor = math.floor

local function solid()
  local grid = {}
  for y = 1, SIDE do
    local row = {}
    for x = 1, SIDE do row[x] = 1 end
    grid[y] = row
  end
  return grid
end

local function walls_around(grid, x, y)
  local walls = 0
  for dy = -1, 1 do
    local row = grid[y + dy]
    for dx = -1, 1 do walls = walls + row[x + dx] end
  end
  return walls
end

local function smooth(grid)
  local next = solid()
  for y = 2, SIDE - 1 do
    local row = next[y]
    for x = 2, SIDE - 1 do row[x] = walls_around(grid, x, y) >= 5 and 1 or 0 end
  end
  return next
end

local function flood(grid, x, y)
  local queue, count, done = { (y - 1) * SIDE + x - 1 }, 1, 0
  grid[y][x] = 2
  while done < count do
    done = done + 1
    local cell = queue[done]
    for i = 1, 4 do
      local beside = cell + STEPS[i]
      local row, column = grid[floor(beside / SIDE) + 1], beside % SIDE + 1
      if row[column] == 0 then
        row[column], count = 2, count + 1
        queue[count] = beside
      end
    end
  end
  return done
end

local function main()
  local seed, rooms, largest = 1066, 0, 0
  for _ = 1, SIZE do
    local grid = solid()
    for y = 2, SIDE - 1 do
      for x = 2, SIDE - 1 do
        seed = seed * 48271 % 2147483647
        grid[y][x] = seed % 100 < 48 and 1 or 0
      end
    end
    for _ = 1, ROUNDS do grid = smooth(grid) end
    for y = 1, SIDE do
      for x = 1, SIDE do
        if grid[y][x] == 0 then rooms, largest = rooms + 1, math.max(largest, flood(grid, x, y)) end
      end
    end
  end
  print(string.format("rooms %d largest %d", rooms, largest))
end

main()
