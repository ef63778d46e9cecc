"""darktable: history steps for a light, as sidecars and styles, and the Lua script that asks for them."""
