from . import cmake

cmake()
