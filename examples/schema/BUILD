load("//tools/cuda:defs.bzl", "cuda_binary")

cuda_binary(
    name = "process",
    srcs = ["process.cu"],
    visibility = ["//tests/schema:__pkg__"],
    deps = [
        "//:cuda",
        "//examples/common",
        "//schemas:graph",
        "//schemas:histogram",
    ],
)

PROGRAMS = [
    "@flatbuffers//:flatc",
    ":process",
]

DATA = PROGRAMS + glob(["*.json"]) + [
    "//schemas:graph.fbs",
    "//schemas:histogram.fbs",
]

# ./dev run //examples/schema:json_round_trip -- schemas/graph.fbs examples/schema/graph.json
sh_binary(
    name = "json_round_trip",
    srcs = ["json_round_trip.sh"],
    args = ["$(rootpath %s)" % program for program in PROGRAMS],
    data = DATA,
)

sh_test(
    name = "json_round_trip_test",
    size = "small",
    srcs = ["json_round_trip_test.sh"],
    args = ["$(rootpath %s)" % program for program in PROGRAMS],
    data = DATA + ["json_round_trip.sh"],
)
