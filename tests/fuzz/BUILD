load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

# The tests run under --config=fuzz. Any other build only compiles their sources.
package(default_testonly = True)

RUNS = {
    "inspect": 10000,
    "load": 20000,
    "open": 100000,
}

config_setting(
    name = "fuzzing",
    define_values = {"ferry_fuzz": "on"},
)

cc_library(
    name = "input",
    srcs = ["input.cc"],
    hdrs = [
        "input.h",
        "mesh.h",
    ],
    deps = [
        "//:file",
        "//tests:letter",
        "//tests/inspect:sample",
        "@xxhash",
    ],
)

cc_binary(
    name = "make_seeds",
    srcs = ["make_seeds.cc"],
    deps = [":input"],
)

[
    (
        cc_library(
            name = name + "_entry",
            srcs = [name + "_fuzzer.cc"],
            linkstatic = True,
            deps = [
                ":input",
                "//tools/ferry:inspect",
                "@nlohmann_json//:json",
            ],
            alwayslink = True,
        ),
        cc_binary(
            name = name + "_fuzzer",
            linkopts = ["-fsanitize=fuzzer"],
            target_compatible_with = select({
                ":fuzzing": [],
                "//conditions:default": ["@platforms//:incompatible"],
            }),
            deps = [name + "_entry"],
        ),
        sh_test(
            name = name + "_test",
            srcs = ["run.sh"],
            args = [
                "$(rootpath :make_seeds)",
                "$(rootpath :%s_fuzzer)" % name,
                str(runs),
            ],
            data = [
                name + "_fuzzer",
                ":make_seeds",
            ],
        ),
    )
    for name, runs in RUNS.items()
]
