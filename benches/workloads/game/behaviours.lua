local SIZE = 8000
-- Twin of behaviours.vs. The behaviours are written out in the drone's own fields and update.

local FRAMES = 2000
local DT = 1 / 64

local flashes = 0

local function roll(d, n)
  local seed = d.seed * 48271 % 2147483647
  d.seed = seed
  return seed % n
end

local function take_off(d, now)
  d.vx = roll(d, 9) - 4.0
  d.vy = roll(d, 3) + 0.0
  d.vz = roll(d, 9) - 4.0
  d.flying, d.level, d.rate = true, 1.0, 0.25 * (1 + roll(d, 4))
  d.lit, d.blink_due = false, now + 0.125
end

local function blink(d, now, period)
  if d.lit then
    d.lit, d.blink_due = false, now + period
  else
    d.lit, d.blink_due, flashes = true, now + 0.0625, flashes + 1
  end
end

local function tick(drones, now, dt)
  for i = 1, #drones do
    local d = drones[i]
    if d.flying then
      local level = d.level - d.rate * dt
      d.x, d.y, d.z, d.level = d.x + d.vx * dt, d.y + d.vy * dt, d.z + d.vz * dt, level
      if now >= d.blink_due then blink(d, now, 0.125) end
      if level <= 0.0 then
        d.flying, d.deadline, d.trips = false, now + 0.5, d.trips + 1
        d.lit, d.blink_due = false, now + 0.25
      end
    elseif now >= d.deadline then
      take_off(d, now)
    elseif now >= d.blink_due then
      blink(d, now, 0.25)
    end
  end
end

local function main()
  local drones, seed = {}, 2001
  for i = 1, SIZE do
    seed = seed * 16807 % 2147483647
    drones[i] = {
      flying = true, level = 1.0, rate = 0.0, x = 0.0, y = 0.0, z = 0.0, vx = 0.0, vy = 0.0, vz = 0.0,
      blink_due = 0.0, deadline = 0.0, lit = false, seed = seed, trips = 0,
    }
    take_off(drones[i], 0.0)
  end

  for frame = 1, FRAMES do tick(drones, frame * DT, DT) end

  local trips, x, y, z = 0, 0.0, 0.0, 0.0
  for _, d in ipairs(drones) do trips, x, y, z = trips + d.trips, x + d.x, y + d.y, z + d.z end
  print(string.format("trips %d flashes %d", trips, flashes))
  print(string.format("sum %.6f %.6f %.6f", x, y, z))
end

main()
