from . import view as view
from .cluster import on_cluster as on_cluster
from .work import run_task as run_task
