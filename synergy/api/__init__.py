"""The Python API that `synergy` exports. The command line is a thin layer over it."""
