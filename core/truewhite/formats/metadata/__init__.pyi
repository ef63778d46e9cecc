from . import camera as camera
