#!/usr/bin/env bash
# check_command.sh TRUEWHITE
# Does what a new user would with an installed command: away from the checkout, in an empty home folder.
set -euo pipefail
truewhite=$1
samples=$(cd "$(dirname "$0")/../sample_images" && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cp -r "$samples" "$home/photos"
cd "$home"
mkdir -p gimp/3.0 darktable
export HOME=$home TRUEWHITE_HOME=$home
unset PYTHONPATH XDG_CONFIG_HOME

"$truewhite" correct photos -o corrected --report report.html
test -s corrected/astronaut_tungsten.tif
for method in luminance-table luminance-net shufflenet; do
  "$truewhite" estimate photos/astronaut_tungsten.dng --method "$method"
done
"$truewhite" spectrum relight photos/coffee_shade.tif --to F11
"$truewhite" install gimp --folder gimp/3.0
"$truewhite" doctor gimp --folder gimp/3.0
"$truewhite" install darktable --folder darktable
"$truewhite" doctor darktable --folder darktable
test -s darktable/truewhite/lib/core.lua
