"""Finds Open MPI at MPI_HOME. Without it, targets that use @ferry_mpi//:mpi are skipped."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "mpi",
    hdrs = glob(["include/*.h"]),
    defines = ["OMPI_SKIP_MPICXX"],
    includes = ["include"],
    linkopts = ["{home}/lib/libmpi.so", "-Wl,-rpath,{home}/lib"],
    visibility = ["//visibility:public"],
)
"""

_BUILD_WITHOUT_MPI = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(name = "mpi", target_compatible_with = ["%s"], visibility = ["//visibility:public"])
"""

def _mpi_repository_impl(rctx):
    home = rctx.os.environ.get("MPI_HOME", "none")
    if home == "none":
        rctx.file("BUILD", _BUILD_WITHOUT_MPI % Label("@platforms//:incompatible"))
        rctx.file("config.bzl", 'MPIRUN = ""\n')
        return

    headers = ["include/mpi.h", "include/mpi_portable_platform.h"]
    for file in headers + ["lib/libmpi.so"]:
        if not rctx.path(home + "/" + file).exists:
            fail("MPI_HOME=%s has no %s (set MPI_HOME=none to skip the MPI targets)" % (home, file))
    for header in headers:
        rctx.symlink(home + "/" + header, header)
    rctx.file("BUILD", _BUILD.format(home = home))
    rctx.file("config.bzl", "MPIRUN = %r\n" % (home + "/bin/mpirun"))

mpi_repository = repository_rule(
    implementation = _mpi_repository_impl,
    environ = ["MPI_HOME"],
    configure = True,
)

def _mpi_impl(_mctx):
    mpi_repository(name = "ferry_mpi")

mpi = module_extension(implementation = _mpi_impl)
