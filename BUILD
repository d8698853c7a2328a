package(default_visibility = ["//visibility:public"])

exports_files([
    ".clang-tidy",
    "LICENSE",
])

filegroup(
    name = "readme",
    srcs = glob(["README.md"]),
    visibility = ["//docs:__pkg__"],
)

# <ferry/ferry.h>: describe, pack, accessors and verify. Needs no CUDA.
alias(
    name = "ferry",
    actual = "//src:ferry",
)

# <ferry/cuda.h>: upload and download.
alias(
    name = "cuda",
    actual = "//src:cuda",
)

# <ferry/file.h>: arenas on disk.
alias(
    name = "file",
    actual = "//src:file",
)

# <ferry/schema.h>: types defined by FlatBuffers schemas.
alias(
    name = "schema",
    actual = "//src:schema",
)

# The CUDA runtime that //:cuda compiles against and links. A project with a CUDA toolchain of its
# own names that one's: --@ferry//:cuda_runtime=@rules_cuda//cuda:runtime.
label_flag(
    name = "cuda_runtime",
    build_setting_default = "@ferry_cuda//:runtime",
)
