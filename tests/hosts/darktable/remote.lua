-- Runs inside darktable. It evaluates the code that the tests send, with these names.

dt = require "darktable"
home = os.getenv("HOME") .. "/"

function panel() return require("truewhite/truewhite").controls end

function import(name) return assert(dt.database.import(home .. "in/" .. name)) end

function wait_for_outcome()
  while panel().outcome.label == "" do dt.control.sleep(10) end
  return panel().outcome.label
end

function press(button, images)
  if images then dt.gui.selection(images) end
  panel()[button].clicked_callback()
end

function balance(images)
  panel().outcome.label = ""
  press("run", images)
  return wait_for_outcome()
end

function export(image, name)
  local format = dt.new_format("tiff")
  format.bpp = 16
  format:write_image(image, home .. (name or "out.tif"), false)
end

function apply_style(image, path, name)
  dt.styles.import(home .. path)
  for _, style in ipairs(dt.styles) do
    if style.name == name then
      dt.styles.apply(style, image)
      return dt.styles.delete(style)
    end
  end
end

function open(image)
  dt.gui.selection({ image })
  dt.gui.current_view(dt.gui.views.darkroom)
  dt.control.sleep(2000)
  if dt.gui.views.darkroom.display_image() ~= image then
    dt.gui.views.darkroom.display_image(image)
    dt.control.sleep(2000)
  end
end

function close()
  dt.gui.current_view(dt.gui.views.lighttable)
  dt.control.sleep(1000)
end

function tags(image)
  local names = {}
  for _, tag in ipairs(image:get_tags()) do names[#names + 1] = tag.name end
  return table.concat(names, "\n")
end

dt.control.dispatch(function()
  dt.control.sleep(1500)
  while not dt.control.ending do
    local question = io.open(home .. "question")
    if question then
      local code = question:read("a")
      question:close()
      os.remove(home .. "question")
      local is_sound, result = pcall(function() return assert(load(code))() end)
      local draft = io.open(home .. "draft", "w")
      draft:write(is_sound and "result\n" or "error\n", tostring(result))
      draft:close()
      os.rename(home .. "draft", home .. "answer")
    end
    dt.control.sleep(10)
  end
end)
