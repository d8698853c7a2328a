workspace(name = "ferry")

load("//tools:deps.bzl", "ferry_dependencies")

ferry_dependencies(dev = True)
