local SIZE = 7000
-- Twin of handles.vs. A handle is the table itself, with a flag that is cleared at the end of the frame.

local FRAMES = 2000
local DEPOTS = 32

local seams, doomed, dooms = {}, {}, 0

local function new_seam(slot, ore)
  seams[slot] = { alive = true, visits = 0, ore = ore, slot = slot }
end

local function dig(seam, wanted)
  local ore = seam.ore
  if wanted < ore then
    seam.ore = ore - wanted
    return wanted
  end
  if ore > 0 then
    new_seam(seam.slot, 300 + seam.visits % 200)
    seam.ore, dooms = 0, dooms + 1
    doomed[dooms] = seam
  end
  return ore
end

local function unload(depot, amount)
  depot.stored, depot.loads = depot.stored + amount, depot.loads + 1
end

local function tick(miners)
  for i = 1, #miners do
    local m = miners[i]
    local seam = m.seam
    if seam.alive then
      seam.visits = seam.visits + 1
      local carried = m.carried + dig(seam, 1 + m.seed % 3)
      if carried >= 20 then
        unload(m.depot, carried)
        carried = 0
      end
      m.carried = carried
    else
      local seed = m.seed * 48271 % 2147483647
      m.seed, m.seam, m.moves = seed, seams[seed % #seams + 1], m.moves + 1
    end
  end
  for i = 1, dooms do doomed[i].alive = false end
  dooms = 0
end

local function main()
  for slot = 0, math.floor(SIZE / 4) do new_seam(slot + 1, 300 + slot % 200) end
  local depots, miners, seed = {}, {}, 1849
  for i = 1, DEPOTS do depots[i] = { stored = 0, loads = 0 } end
  for i = 1, SIZE do
    seed = seed * 16807 % 2147483647
    miners[i] = {
      seam = seams[seed % #seams + 1], carried = 0, seed = seed, depot = depots[(i - 1) % DEPOTS + 1], moves = 0,
    }
  end

  for _ = 1, FRAMES do tick(miners) end

  local stored, loads, moves = 0, 0, 0
  for _, depot in ipairs(depots) do stored, loads = stored + depot.stored, loads + depot.loads end
  for _, m in ipairs(miners) do moves = moves + m.moves end
  print(string.format("stored %d loads %d moves %d", stored, loads, moves))
end

main()
