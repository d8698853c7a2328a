"""Macros for the project's own tests."""

load("@ferry_cuda//:config.bzl", "CUDA_INCLUDE")
load("@ferry_mpi//:config.bzl", "MPIRUN")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/cuda:defs.bzl", "cuda_library")

def _stem(path):
    return path.rpartition(".")[0]

def gtest_suite(name, srcs, deps, **kwargs):
    """One test binary for all of `srcs`, and one for each file that is built only on request.

    Each file is compiled once for both. The binary of host/pack_test.cc is `:host/pack_test`, and
    its object code is `:host/pack_test_lib`.

    Args:
      name: The name of the binary that holds every test.
      srcs: .cc and .cu files of GoogleTest cases.
      deps: What the files depend on, besides GoogleTest.
      **kwargs: Passed to each cc_test.
    """
    main = ["@googletest//:gtest_main"]
    libs = []
    for src in srcs:
        lib = _stem(src) + "_lib"
        attrs = dict(name = lib, testonly = True, srcs = [src], deps = deps + ["@googletest//:gtest"])
        if src.endswith(".cu"):
            cuda_library(**attrs)
        else:
            cc_library(alwayslink = True, linkstatic = True, **attrs)
        cc_test(name = _stem(src), tags = ["manual"], deps = [lib] + main, **kwargs)
        libs.append(lib)
    if libs:
        cc_test(name = name, deps = libs + main, **kwargs)

def mpi_test(name, binary, ranks = 2, args = [], **kwargs):
    """Runs `binary`, which depends on @ferry_mpi//:mpi, as several processes on this machine."""
    native.sh_test(
        name = name,
        srcs = [Label(":mpi_run.sh")],
        args = [MPIRUN or "mpirun", str(ranks), "$(rootpath %s)" % binary] + args,
        data = [binary] + kwargs.pop("data", []),
        **kwargs
    )

def compile_fail_tests(name, srcs, hdrs = []):
    """A test for each file that must not compile. compile_fail.sh describes the files.

    Args:
      name: The name of the suite of all the tests.
      srcs: The .cc files.
      hdrs: Headers that they include, besides Ferry's.
    """
    for src in srcs:
        native.sh_test(
            name = _stem(src),
            size = "medium",
            srcs = [Label(":compile_fail.sh")],
            args = ["$(rootpath %s)" % src],
            data = [src, Label("//src:headers")] + hdrs,
            env = {"COMPILER": "$(CC)", "CUDA_INCLUDE": CUDA_INCLUDE},
            toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
        )
    if srcs:
        native.test_suite(name = name, tests = [_stem(src) for src in srcs])
