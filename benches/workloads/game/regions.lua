local SIZE = 10000
-- Twin of regions.vs. Each region is a field, which keeps its value through a stun: that is the history.

local FRAMES = 2000
local DT = 1 / 64
local AIM, RECOIL, RELOAD = 1, 2, 3
local ARM_TIMES = { 0.125, 0.0625, 0.5 }

local function roll(s, n)
  local seed = s.seed * 48271 % 2147483647
  s.seed = seed
  return seed % n
end

local function activate(s, now)
  s.stunned, s.deadline, s.arms_due = false, now + 2 + roll(s, 8) * 0.25, now + ARM_TIMES[s.arms]
end

local function tick(soldiers, now, dt)
  for i = 1, #soldiers do
    local s = soldiers[i]
    if s.stunned then
      if now >= s.deadline then
        activate(s, now)
        if s.stamina <= 0.0 then s.running = false elseif s.stamina >= 1.0 then s.running = true end
      end
    else
      local running, stamina = s.running, s.stamina
      if running then
        stamina = stamina - dt
        s.distance = s.distance + 4.0 * dt
      else
        stamina = stamina + 2.0 * dt
      end
      s.stamina = stamina
      if now >= s.deadline then
        s.stunned, s.deadline, s.stuns = true, now + 0.25, s.stuns + 1
      else
        -- Both regions' exits come before the shot, and their entries after it.
        local resting = not running and stamina < 1.0
        if running then
          if stamina <= 0.0 then s.running = false end
        elseif not resting then
          s.running = true
        end
        if now >= s.arms_due then
          local arms = s.arms
          if arms == AIM then
            s.ammo, s.shots = s.ammo - 1, s.shots + 1
            if resting or roll(s, 4) == 0 then s.hits = s.hits + 1 end
            arms = s.ammo == 0 and RELOAD or RECOIL
          else
            if arms == RELOAD then s.ammo = 6 end
            arms = AIM
          end
          s.arms, s.arms_due = arms, now + ARM_TIMES[arms]
        end
      end
    end
  end
end

local function main()
  local soldiers, seed = {}, 1815
  for i = 1, SIZE do
    seed = seed * 16807 % 2147483647
    soldiers[i] = {
      stunned = false, running = true, stamina = 1.0, distance = 0.0, deadline = 0.0, arms_due = 0.0,
      arms = AIM, seed = seed, ammo = 6, shots = 0, hits = 0, stuns = 0,
    }
    activate(soldiers[i], 0.0)
  end

  for frame = 1, FRAMES do tick(soldiers, frame * DT, DT) end

  local shots, hits, stuns, distance = 0, 0, 0, 0.0
  for _, s in ipairs(soldiers) do
    shots, hits, stuns, distance = shots + s.shots, hits + s.hits, stuns + s.stuns, distance + s.distance
  end
  print(string.format("shots %d hits %d stuns %d distance %.4f", shots, hits, stuns, distance))
end

main()
