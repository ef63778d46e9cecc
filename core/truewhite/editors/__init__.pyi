from .darktable.panel import DarktablePanel as DarktablePanel
from .darktable.panel import DarktablePhoto as DarktablePhoto
from .settings_files import write_settings_file as write_settings_file
from .table import EDITORS as EDITORS
