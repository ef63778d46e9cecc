from .arrays import Array as Array
from .camera_matrices import CameraMatrices as CameraMatrices
