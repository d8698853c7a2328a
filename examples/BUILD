load("@rules_cc//cc:defs.bzl", "cc_library")
load(":defs.bzl", "example")

# Each .cu file here is a program, and a test that runs it with these arguments.
QUICK = {
    "batch": [
        "--graphs=500",
        "--histograms=100",
    ],
    "bfs_pagerank": ["--nodes=1000"],
    "forest": [
        "--points=2000",
        "--trees=16",
    ],
    "graph_statistics": ["--graphs=1000"],
    "histograms": ["--histograms=200"],
    "particles": [
        "--particles=2000",
        "--steps=6",
    ],
    "ray_tracer": [
        "--output=/dev/null",
        "--width=128",
    ],
}

[
    example(
        name = src.removesuffix(".cu"),
        test_args = QUICK.get(
            src.removesuffix(".cu"),
            [],
        ),
        deps = [":shared"],
    )
    for src in glob(["*.cu"])
]

cc_library(
    name = "shared",
    hdrs = glob([
        "*.cuh",
        "*.h",
    ]),
    deps = [
        "//examples/common",
        "//examples/graphs",
    ],
)

sh_test(
    name = "files_test",
    size = "small",
    srcs = ["files_test.sh"],
    data = [
        ":batch",
        ":bfs_pagerank",
        ":graph_statistics",
    ],
)
