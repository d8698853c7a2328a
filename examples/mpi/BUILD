load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools/testing:defs.bzl", "mpi_test")

cc_library(
    name = "message",
    srcs = ["message.cc"],
    hdrs = ["message.h"],
    deps = ["@ferry_mpi//:mpi"],
)

cc_binary(
    name = "graph_batches",
    srcs = ["graph_batches.cc"],
    deps = [
        ":message",
        "//:ferry",
        "//examples/graphs",
        "@cli11",
    ],
)

# The last round has a short batch, and none for one worker.
mpi_test(
    name = "graph_batches_test",
    size = "small",
    args = [
        "--graphs=450",
        "--batch=100",
    ],
    binary = ":graph_batches",
    ranks = 4,
)

cc_binary(
    name = "long_message",
    testonly = True,
    srcs = ["long_message.cc"],
    deps = [
        ":message",
        "//:ferry",
    ],
)

mpi_test(
    name = "long_message_test",
    binary = ":long_message",
    tags = ["resources:memory:4500"],
)
