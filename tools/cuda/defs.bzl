"""cuda_library, cuda_binary and cuda_test: nvcc compiles .cu files, the C++ rules do the rest."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":compile.bzl", "cuda_objects")

def cuda_library(name, srcs, hdrs = [], deps = [], copts = [], defines = [], **kwargs):
    """A cc_library whose sources may be .cu files. It links the CUDA runtime.

    Args:
      name: The library's name.
      srcs: .cu files, and any C++ sources and private headers.
      hdrs: Public headers.
      deps: Any cc_library or cuda_library targets.
      copts: Flags for nvcc. Write a host compiler flag as -Xcompiler=FLAG.
      defines: Macros for this library and those that depend on it.
      **kwargs: Passed to cc_library.
    """
    common = {key: kwargs[key] for key in ["tags", "testonly"] if key in kwargs}
    common["visibility"] = ["//visibility:private"]
    cc_library(
        name = name + "_headers",
        hdrs = hdrs + [src for src in srcs if src.endswith((".h", ".cuh"))],
        defines = defines,
        deps = deps + [Label("//:cuda_runtime")],
        **common
    )
    host_srcs = [src for src in srcs if not src.endswith((".cu", ".cuh"))]
    cuda_srcs = [src for src in srcs if src.endswith(".cu")]
    if cuda_srcs:
        cuda_objects(
            name = name + "_objects",
            srcs = cuda_srcs,
            copts = copts,
            deps = [name + "_headers"],
            target_compatible_with = select({
                Label(":nvcc_off"): [Label("@platforms//:incompatible")],
                "//conditions:default": [],
            }),
            **common
        )
    cc_library(
        name = name,
        srcs = host_srcs + ([name + "_objects"] if cuda_srcs else []),
        hdrs = hdrs,
        deps = [name + "_headers"],
        alwayslink = True,  # Keeps TEST() and BENCHMARK() registrations.
        linkstatic = True,
        **kwargs
    )

def _executable(rule, name, srcs, deps = [], copts = [], defines = [], **kwargs):
    cuda_library(
        name = name + "_lib",
        srcs = srcs,
        copts = copts,
        defines = defines,
        deps = deps,
        visibility = ["//visibility:private"],
        **{key: kwargs[key] for key in ["tags", "testonly"] if key in kwargs}
    )
    rule(name = name, deps = [name + "_lib"], **kwargs)

def cuda_binary(name, **kwargs):
    """A cc_binary with cuda_library's srcs, deps, copts and defines."""
    _executable(cc_binary, name, **kwargs)

def cuda_test(name, **kwargs):
    """A cc_test with cuda_library's srcs, deps, copts and defines."""
    _executable(cc_test, name, testonly = True, **kwargs)
