from .cluster import on_cluster as on_cluster
from .work import run_job as run_job
