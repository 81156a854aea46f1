local SIZE = 1000
-- Twin of trees.vs. An area is an array: the wall or width, then the two sides or `false`.

local WIDTH = 65536
local VISITS = 1000

local seed = 90210

local function divide(from, to)
  if to - from < 32 then return { to - from, false, false } end
  seed = seed * 48271 % 2147483647
  local wall = from + 8 + seed % (to - from - 16)
  local low = divide(from, wall)
  local high = divide(wall, to)
  return { wall, low, high }
end

local function size(area)
  local low = area[2]
  if low then return 1 + size(low) + size(area[3]) end
  return 1
end

local function room_width(area, x)
  while true do
    local at = area[1]
    if x < at then area = area[2] else area = area[3] end
    if not area then return at end
  end
end

local function main()
  local areas, widths = 0, 0
  for _ = 1, SIZE do
    local dungeon = divide(0, WIDTH)
    areas = areas + size(dungeon)
    for i = 0, VISITS - 1 do widths = widths + room_width(dungeon, i * 40503 % WIDTH) end
  end
  print(string.format("areas %d widths %d", areas, widths))
end

main()
