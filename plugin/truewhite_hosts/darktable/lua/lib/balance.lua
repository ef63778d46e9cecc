-- Giving photos their white balance. Lua cannot write a history, so each gets a style that lasts a moment.

local dt = require "darktable"
local core = require "truewhite/lib/core"

local balance = {}
local STYLE_NAME = "Auto Color Constancy (Truewhite)"
local UNSURE_TAG = "truewhite|unsure"
local is_busy, style_index = false, 1

local function setting(key)
  return dt.preferences.read("darktable", key, "string")
end

local function workflow()
  if dt.configuration.api_version_major == 9 and dt.configuration.api_version_minor == 0 then
    return setting("plugins/darkroom/chromatic-adaptation") == "modern" and "modern-4.2" or "any"
  end
  return setting("plugins/darkroom/workflow"):match("^scene%-referred") and "modern" or "any"
end

local function library()
  local name = setting("database")
  name = name == "" and "library.db" or name
  return (name:match("^/") or name:match("^%a:")) and name or dt.configuration.config_dir .. "/" .. name
end

-- Each look is a query, and darktable comes with hundreds of styles, so the last place is tried first.
local function our_style()
  local likely = dt.styles[style_index]
  if likely and likely.name == STYLE_NAME then return likely end
  for index, style in ipairs(dt.styles) do
    if style.name == STYLE_NAME then
      style_index = index
      return style
    end
  end
end

-- Also makes darktable store the edits that it has held back, which a style would otherwise drop.
function balance.open_image()
  if dt.gui.current_view() == dt.gui.views.darkroom then
    return dt.gui.views.darkroom.display_image()
  end
end

function balance.path_of(image)
  return image.path .. "/" .. image.filename
end

local function apply(image, text)
  local path = dt.configuration.cache_dir .. "/truewhite.dtstyle"
  core.write(path, text)
  dt.styles.import(path)
  os.remove(path)
  local style = assert(our_style(), "darktable did not take the style")
  balance.open_image()
  dt.styles.apply(style, image)
  dt.styles.delete(style)
end

local function flag(image, is_unsure)
  local tag = is_unsure and dt.tags.create(UNSURE_TAG) or dt.tags.find(UNSURE_TAG)
  if tag then (is_unsure and dt.tags.attach or dt.tags.detach)(tag, image) end
end

local function summary(counts, remarks, is_cancelled)
  local parts = { ("%d balanced"):format(counts.style + counts.unsure) }
  if counts.unsure > 0 then parts[#parts + 1] = ("%d tagged as unsure"):format(counts.unsure) end
  if counts.kept > 0 then parts[#parts + 1] = ("%d left alone"):format(counts.kept) end
  if counts.error > 0 then parts[#parts + 1] = ("%d failed"):format(counts.error) end
  if is_cancelled then parts[#parts + 1] = "cancelled" end
  return table.concat({ table.concat(parts, ", "), table.unpack(remarks, 1, math.min(#remarks, 3)) }, "\n")
end

local function run(images, options, is_import)
  local photos, by_id = {}, {}
  for _, image in ipairs(images) do
    photos[#photos + 1] = { id = image.id, path = balance.path_of(image), is_altered = image.is_altered }
    by_id[image.id] = image
  end
  local leftover = our_style() -- importing a style does not replace one of its name
  if leftover then dt.styles.delete(leftover) end
  balance.open_image()

  local counts, remarks, done, is_cancelled = { style = 0, unsure = 0, kept = 0, error = 0 }, {}, 0, false
  local job = dt.gui.create_job(("Auto Color Constancy: %d photos"):format(#photos), true, function()
    is_cancelled = true
  end)
  local function take(word, id, text)
    local image = by_id[id]
    if word == "style" or word == "unsure" then
      if text ~= "" then apply(image, text) end
      flag(image, word == "unsure")
    elseif word ~= "kept" then
      remarks[#remarks + 1] = (image and image.filename .. ": " or "") .. text
      dt.print_log("Truewhite: " .. remarks[#remarks])
    end
    if image then
      counts[word], done = counts[word] + 1, done + 1
      job.percent = done / #photos
      dt.control.sleep(0) -- lets a click on cancel through
    end
  end
  local request = { photos = photos, options = options, workflow = workflow(), library = library(), is_import = is_import }
  local _, problem = pcall(core.ask, request, take, function() return is_cancelled or dt.control.ending end)
  job.valid = false
  if problem then table.insert(remarks, 1, "Truewhite could not run: " .. tostring(problem)) end
  return summary(counts, remarks, is_cancelled)
end

-- Returns what happened, in words. Runs take turns, as they share the style's name.
function balance.run(images, options, is_import)
  while is_busy do dt.control.sleep(100) end
  is_busy = true
  local _, words = pcall(run, images, options, is_import)
  is_busy = false
  return words
end

return balance
