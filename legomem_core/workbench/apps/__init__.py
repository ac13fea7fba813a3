"""The apps of WorkBench. Tools keep their published names, arguments and replies."""
