"""Finds the local CUDA toolkit. Without one, CUDA targets become incompatible and are skipped."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")

cc_import(name = "cudart_static", static_library = "libcudart_static.a")

cc_library(
    name = "runtime",
    hdrs = glob(
        ["include/*.h", "include/*.hpp", "include/crt/**", "include/nv/**", "include/nvtx3/**"],
        allow_empty = True,
    ),
    includes = ["include"],
    linkopts = ["-ldl", "-lpthread", "-lrt"],
    visibility = ["//visibility:public"],
    deps = [":cudart_static"],
)
"""

_BUILD_WITHOUT_TOOLKIT = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "runtime",
    target_compatible_with = ["%s"],
    visibility = ["//visibility:public"],
)
"""

_CONFIG = "NVCC = %r\nNVCC_VERSION = %r\nCUDA_INCLUDE = %r\nHOST_COMPILER = %r\n"

_REMEDY = "set CUDA_PATH to a toolkit from NVIDIA or conda-forge, or to none for a host-only build"

def _find_nvcc(rctx):
    root = rctx.os.environ.get("CUDA_PATH")
    if root == "none":
        return None
    if root:
        nvcc = rctx.path(root + "/bin/nvcc")
        if not nvcc.exists:
            fail("CUDA_PATH=%s has no bin/nvcc (%s)" % (root, _REMEDY))
        return nvcc
    default = rctx.path("/usr/local/cuda/bin/nvcc")
    return rctx.which("nvcc") or (default if default.exists else None)

def _real_nvcc(rctx, nvcc):
    """The compiler that `nvcc` runs, which may be a script, a link or a compiler cache."""
    steps = rctx.execute([nvcc, "--dryrun", "any.cu"]).stderr
    _, found, rest = steps.partition("#$ _HERE_=")
    if not found:
        fail("%s does not run (%s): %s" % (nvcc, _REMEDY, steps))
    return rctx.path(rest.splitlines()[0] + "/nvcc").realpath

def _host_compiler(rctx, nvcc):
    """The compiler for nvcc to drive, or "" for that of the C++ toolchain."""
    chosen = rctx.os.environ.get("NVCC_CCBIN")
    if chosen:
        return chosen if "/" in chosen else str(rctx.which(chosen) or chosen)

    # nvcc refuses a GCC that is newer than itself.
    default = rctx.os.environ.get("CC", "gcc")
    for name in [default, "g++-15", "g++-14", "g++-13", "g++-12"]:
        if rctx.execute([nvcc, "-ccbin", name, "-x", "cu", "-M", "/dev/null"]).return_code == 0:
            return "" if name == default else str(rctx.which(name))
    return ""

def _find_file(rctx, root, folders, name):
    for folder in folders:
        path = rctx.path("%s/%s/%s" % (root, folder, name))
        if path.exists:
            return path
    fail("The CUDA toolkit at %s has no %s in any of %s (%s)" % (root, name, folders, _REMEDY))

def _cuda_repository_impl(rctx):
    nvcc = _find_nvcc(rctx)
    if not nvcc:
        rctx.file("BUILD", _BUILD_WITHOUT_TOOLKIT % Label("@platforms//:incompatible"))
        rctx.file("config.bzl", _CONFIG % ("", "", "", ""))
        return

    nvcc = _real_nvcc(rctx, nvcc)
    root = nvcc.dirname.dirname
    target = "targets/%s-linux/" % ("sbsa" if rctx.os.arch == "aarch64" else "x86_64")
    include = _find_file(rctx, root, [target + "include", "include"], "cuda_runtime.h").dirname
    cudart = _find_file(rctx, root, [target + "lib", "lib64", "lib"], "libcudart_static.a")
    version = rctx.execute([nvcc, "--version"]).stdout.split(", V")[1].split("\n")[0]

    rctx.symlink(include, "include")
    rctx.symlink(cudart, "libcudart_static.a")
    rctx.file("BUILD", _BUILD)
    rctx.file("config.bzl", _CONFIG % (str(nvcc), version, str(include), _host_compiler(rctx, nvcc)))

cuda_repository = repository_rule(
    doc = "The toolkit at CUDA_PATH, else that of the nvcc on PATH, else /usr/local/cuda.",
    implementation = _cuda_repository_impl,
    environ = ["CC", "CUDA_PATH", "NVCC_CCBIN", "PATH"],
    configure = True,
    local = True,
)

def _cuda_impl(_mctx):
    cuda_repository(name = "ferry_cuda")

cuda = module_extension(implementation = _cuda_impl)
