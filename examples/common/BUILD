load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "common",
    srcs = ["program.cc"],
    hdrs = [
        "processor.cuh",
        "program.h",
    ],
    visibility = ["//examples:__subpackages__"],
    deps = [
        "//:cuda",
        "@cli11",
    ],
)
