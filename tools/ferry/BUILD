load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools:library.bzl", "cc_headers")

# Bazel optimises a tool that a build runs. This one is done in milliseconds either way, and
# compiles in a third of the time without.
COPTS = [
    "-std=c++23",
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
        exclude = [
            "inspect*",
            "main.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "*_command.h",
            "inspect*",
        ],
    ),
    copts = COPTS,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":ferry_headers",
        "@flatbuffers",
    ],
)

cc_library(
    name = "inspect",
    srcs = glob(["inspect*.cc"]),
    hdrs = glob(
        ["inspect*.h"],
        exclude = ["*_command.h"],
    ),
    copts = ["-std=c++23"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//:file",
        "@nlohmann_json//:json",
    ],
)

MAIN = [
    "inspect.h",
    "main.cc",
] + glob(["*_command.h"])

cc_binary(
    name = "ferry",
    srcs = MAIN,
    copts = COPTS,
    visibility = ["//visibility:public"],
    deps = [
        ":commands",
        ":inspect",
        "@cli11",
    ],
)

# The command that build rules run. `inspect` would make them wait for a second build of the library.
cc_binary(
    name = "generator",
    srcs = MAIN,
    copts = COPTS,
    local_defines = ["FERRY_WITHOUT_INSPECT"],
    visibility = ["//visibility:public"],
    deps = [
        ":commands",
        "@cli11",
    ],
)
