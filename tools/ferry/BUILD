load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools:library.bzl", "cc_headers")

# Bazel optimises a tool that a build runs. This one is done in milliseconds either way, and
# compiles in a third of the time without.
COPTS = [
    "-std=c++20",
    "-O0",
]

# The generator needs a constant and the error type, so no build waits here for the library.
cc_headers(
    name = "ferry_headers",
    library = "//:schema",
)

cc_library(
    name = "commands",
    srcs = glob(
        ["*.cc"],
        exclude = ["main.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["*_command.h"],
    ),
    copts = COPTS,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":ferry_headers",
        "@flatbuffers",
    ],
)

cc_binary(
    name = "ferry",
    srcs = ["main.cc"] + glob(["*_command.h"]),
    copts = COPTS,
    visibility = ["//visibility:public"],
    deps = [
        ":commands",
        "@cli11",
    ],
)
